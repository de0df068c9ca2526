"""A table of choices, as ratings: a row for each of a choice's two systems."""

from collections import Counter
from collections.abc import Sequence

from tropelab.errors import UserError, quote
from tropelab.tables.table import MISSING, Table
from tropelab.tables.text import fold

TIE = "tie"
LOSS, EVEN, WIN = 0, 50, 100
SIDES = ("first", "second")
# The second system's rating, for what a cell may say in place of a system's name.
WORDS = {TIE: EVEN, "first": LOSS, "left": LOSS, "second": WIN, "right": WIN}
ONE_SIDED = 0.95  # No liking for a side wins such a share of the choices.
ENOUGH_DECIDED = 10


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


def refuse_an_order_by_answer(table: Table, ratings: Sequence[float | None]) -> None:
    """If the better system is written first, a model takes every win for the side's."""
    criteria = table.parse("criterion", fold) if "criterion" in table else [""] * len(ratings)
    orders = set(zip(criteria, *(table.parse(side, fold) for side in SIDES), strict=True))
    wins = Counter(zip(criteria, ratings, strict=True))
    for name in sorted({name for name, first, second in orders if (name, second, first) in orders}):
        most, side = max(zip((wins[name, LOSS], wins[name, WIN]), SIDES, strict=True))
        decided = wins[name, LOSS] + wins[name, WIN]
        if decided >= ENOUGH_DECIDED and most > ONE_SIDED * decided:
            raise UserError(
                f"{table.name}: the {side} system wins {most:,} of {decided:,} decided choices"
                f"{f' for {quote(name)}' if name else ''}. Either people only pressed that side, "
                "or the table names the winner there. Give first and second in the order shown or, "
                "if that is unknown, in the order of their names"
            )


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
