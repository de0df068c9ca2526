"""A table of choices, as ratings: a row for each of a choice's two systems."""

from collections.abc import Sequence

from tropelab.errors import quote
from tropelab.tables.table import MISSING, Table
from tropelab.tables.text import fold

TIE = "tie"
LOSS, EVEN, WIN = 0, 50, 100
SIDES = ("first", "second")
# The second system's rating, for what a cell may say in place of a system's name.
WORDS = {TIE: EVEN, "first": LOSS, "left": LOSS, "second": WIN, "right": WIN}


def second_ratings(table: Table) -> list[float | None]:
    found: dict[tuple[str, str, str], float | None] = {}
    rows = list(zip(*map(table.texts, SIDES), table.texts("choice", True), strict=True))
    for row in dict.fromkeys(rows):
        first, second, choice = map(fold, row)
        if TIE in (first, second):
            problem = f"no system can be named {quote(TIE)}, which stands for a tie"
            raise table.error(rows.index(row), SIDES[second == TIE], problem)
        meanings = dict.fromkeys(MISSING) | WORDS | {first: LOSS, second: WIN}
        if choice not in meanings:
            problem = f"{quote(row[2])} is not {quote(row[0])}, {quote(row[1])} or {quote(TIE)}"
            raise table.error(rows.index(row), "choice", problem)
        found[row] = meanings[choice]
    return [found[row] for row in rows]


def by_side(table: Table) -> Table:
    """Each row twice, with the columns "first X" and "second X" as one column X."""
    columns = {}
    for name, cells in table.columns.items():
        side, _, rest = name.partition(" ")
        if side == SIDES[0]:
            columns[rest or "system"] = interleaved(cells, table.columns[f"second {rest}".strip()])
        elif side != SIDES[1]:
            columns.setdefault(name, interleaved(cells, cells))
    headings = {"system": " or ".join(table.headings[side] for side in SIDES)} | table.headings
    return Table(table.name, interleaved(table.rows, table.rows), columns, headings, table.notes)


def sides(systems: list[str], ratings: Sequence[float | None]) -> dict[str, list]:
    """The further columns of those rows. `ratings` has the second system's, for each choice."""
    firsts = [None if rating is None else WIN - rating for rating in ratings]
    numbers = range(1, len(ratings) + 1)
    return {
        "rating": interleaved(firsts, ratings),
        "opponent": interleaved(systems[1::2], systems[::2]),
        "is_second": [False, True] * len(ratings),
        "rating_id": interleaved(numbers, numbers),
    }


def interleaved(first: Sequence, second: Sequence) -> list:
    both = [None] * (2 * len(first))
    both[::2], both[1::2] = first, second
    return both
