"""Tells rows that were saved twice from two ratings of the same thing."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import median_low

from tropelab.errors import counted
from tropelab.tables.table import Table


def check_repeats(
    table: Table, cells: Sequence[Hashable], ratings: Sequence[Hashable]
) -> list[str]:
    """Refuses a participant whose rows all repeat, and gives a note on other repeats.

    `cells` says what each row rates. Someone who gives both of a system's candidates the same
    rating throughout repeats every row too, but has no more rows for a cell than others have.
    """
    own: dict[str, list[int]] = defaultdict(list)
    for index, participant in enumerate(table.columns["participant"]):
        own[participant].append(index)
    doubled, usual, repeats = {}, [], 0
    for participant, indexes in own.items():
        copies = Counter((cells[index], ratings[index]) for index in indexes)
        for_a_cell = median_low(Counter(cells[index] for index in indexes).values())
        repeats += len(indexes) - len(copies)
        if math.gcd(*copies.values()) > 1:
            doubled[participant] = for_a_cell
        else:
            usual.append(for_a_cell)
    expected = max(usual, default=1)
    if twice := [participant for participant, count in doubled.items() if count > expected]:
        first, *rest = own[twice[0]]
        again = next(i for i in rest if (cells[i], ratings[i]) == (cells[first], ratings[first]))
        problem = (
            f"it repeats row {table.rows[first]}, and every row of "
            f"{counted(len(twice), 'participant')} is repeated like that. Remove the copies or, if "
            "they are separate ratings, number them in a rating_id column"
        )
        raise table.error(again, "participant", problem)
    if repeats and median_low(usual) == 1:
        return [f"Counted as further ratings: {counted(repeats, 'row')} equal to an earlier one."]
    return []
