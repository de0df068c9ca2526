"""Amounts of money, as pages and commands state them."""


def money(amount: float, currency: str | None) -> str:
    """A study need not name its currency, and none is ever assumed for it."""
    return f"{amount:,.2f} {currency or '(currency not stated)'}"
