"""A table of choices, as ratings: a row for each of a choice's two systems."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tropelab.errors import quote
from tropelab.tables.table import MISSING, Table
from tropelab.tables.text import fold

TIE = "tie"
LOSS, EVEN, WIN = 0, 50, 100
SIDES = ("first", "second")
# The second system's rating, for what a cell may say in place of a system's name.
WORDS = {TIE: EVEN, "first": LOSS, "left": LOSS, "second": WIN, "right": WIN}
ONE_SIDED = 0.95  # No liking for a side wins such a share of the choices.
BY_NAME = (
    "One side wins all or nearly all choices, so first and second seem to follow the answer and "
    "not the page. The systems were put in the order of their names, and no side is estimated."
)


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


def in_an_order_of_their_own(
    table: Table, ratings: list[float | None]
) -> tuple[Table, list[float | None]]:
    """If the better system is written first, a model would take every win for the side's."""
    criteria = table.parse("criterion", fold) if "criterion" in table else [""] * len(ratings)
    rows = list(zip(criteria, *(table.parse(side, fold) for side in SIDES), strict=True))
    orders, wins = set(rows), Counter(zip(criteria, ratings, strict=True))
    suspects = {
        name
        for name, first, second in orders
        if (name, second, first) in orders
        and max(wins[name, LOSS], wins[name, WIN])
        > ONE_SIDED * (wins[name, LOSS] + wins[name, WIN])
    }
    if not suspects:
        return table, ratings
    turned = [name in suspects and first > second for name, first, second in rows]
    columns, other_side = dict(table.columns), dict(zip(SIDES, SIDES[::-1], strict=True))
    for name, cells in table.columns.items():
        side, space, rest = name.partition(" ")
        if side in SIDES:
            both = zip(cells, table.columns[other_side[side] + space + rest], turned, strict=True)
            columns[name] = [other if is_turned else own for own, other, is_turned in both]
    ratings = [
        WIN - rating if is_turned and rating is not None else rating
        for rating, is_turned in zip(ratings, turned, strict=True)
    ]
    return replace(table, columns=columns, notes=[*table.notes, BY_NAME]), ratings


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
