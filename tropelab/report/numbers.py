"""How numbers are written."""

import math

from tropelab.statistics.contrasts import Interval

SMALLEST_P = 1e-300
NONE = "–"


def p_value(p: float) -> str:
    if p < SMALLEST_P:
        return f"< {SMALLEST_P}"
    return f"{p:.3f}" if p >= 0.001 else f"{p:.1e}"


def p_is(p: float, is_adjusted: bool) -> str:
    name = "Holm-adjusted p" if is_adjusted else "p"
    return f"{name} {p_value(p)}" if p < SMALLEST_P else f"{name} = {p_value(p)}"


def decimals(interval: Interval) -> int:
    """Enough to show the standard error's first digit, and that an interval leaves out 0."""
    se = (interval.high - interval.low) / 4
    gap = max(interval.low, -interval.high)
    least = min(se, 1.99 * gap) if gap > 0 else se  # Just over half a unit rounds to one.
    return min(max(1, -math.floor(math.log10(least))), 12) if least > 0 else 1


def fixed(number: float | None, places: int) -> str:
    return NONE if number is None or math.isnan(number) else f"{number:z.{places}f}"


def runs(numbers: list[int]) -> str:
    """Such as "1, 3–5"."""
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(f"{a}–{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))


def some(names: list[str]) -> str:
    if len(names) > 3:
        return f"{len(names)} systems"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
