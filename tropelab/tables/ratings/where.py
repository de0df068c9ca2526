"""Conditions that choose a table's rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tropelab.errors import UserError, quote
from tropelab.tables.table import Table
from tropelab.tables.text import fold


@dataclass(frozen=True)
class Condition:
    column: str
    is_equal: bool
    values: list[str]

    def apply(self, table: Table, name: str, is_private: bool) -> Table:
        """`name` is the column's in the table. A private value stays out of the note."""
        values = {_plain(each) for value in self.values for each in (value, _unquoted(value))}
        wanted = table.parse(name, lambda cell: (_plain(cell) in values) == self.is_equal)
        named = "one that was named" if is_private else " or ".join(map(quote, self.values))
        verb = "is not" if self.is_equal else "is"
        return table.keeping(wanted, f"whose {table.headings[name]} {verb} {named}")


def parse_conditions(texts: Sequence[str]) -> list[Condition]:
    """All must hold. Several values for one column are alternatives."""
    values: dict[tuple[str, bool], list[str]] = {}
    for text in texts:
        if not (found := re.fullmatch(r"([^=]*[^=<>~!\s])\s*(!=|==?)(?![=<>~])(.*)", text)):
            raise UserError(
                f"write {quote(text)} as COLUMN=VALUE or COLUMN!=VALUE; there is no other test"
            )
        values.setdefault((found[1].strip(), found[2] != "!="), []).append(found[3].strip())
    return [Condition(*key, given) for key, given in values.items()]


def _unquoted(value: str) -> str:
    return found[2] if (found := re.fullmatch(r"([\"'])(.*)\1", value)) else value


def _plain(cell: str) -> str:
    """As a name is compared, and with 99.0 the same as 99."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(cell))
