"""Reads a table of ratings, choices or texts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from tropelab.errors import UserError, counted, listing, quote
from tropelab.tables.formats.source import Source
from tropelab.tables.ratings import choices
from tropelab.tables.ratings.rankings import as_choices
from tropelab.tables.ratings.repeats import check_repeats
from tropelab.tables.ratings.scale import MOST_POINTS, Scale, strays
from tropelab.tables.ratings.shapes import CHOICES, FURTHER, RANKS, RATINGS, Layout, read_answers
from tropelab.tables.table import MISSING, Table
from tropelab.tables.text import fold

NAMES = ("item", "system", "criterion")

# Values of `exclusion_reason`.
UNFINISHED = "did not finish"
FAILED_CHECK = "failed a check"
MARKED = "marked as excluded"
# What a file may have there in place of a reason.
YES = {"true", "t", "yes", "y", "1", "1.0", "x"}
NO = {"false", "f", "no", "n", "0", "0.0", "-", *MISSING}

Columns = dict[str, list]


def read_ratings(
    source: Source, layout: Layout, further: Sequence[str] = ()
) -> tuple[Columns, list[str]]:
    """A row for each answer and criterion, and notes on what was left out.

    The cells of the `further` columns stay text.
    """
    shape, table = read_answers(source, layout, further)
    # Such as jsPsych's rows for its instructions.
    pairs = zip(table.columns["item"], table.columns[shape.own[0]], strict=True)
    is_answer = [item != other or item.lower() not in MISSING for item, other in pairs]
    if not all(is_answer):
        table = table.keeping(is_answer, f"with no item and no {shape.own[0]}")
    if shape is RATINGS:
        return _rated(table, layout)
    if shape is RANKS:
        _exclusions(replace(table, notes=[]))  # Every row of a person must agree.
        return _chosen(as_choices(table))
    return _chosen(table) if shape is CHOICES else _typed(table)


def _shared(table: Table) -> Columns:
    """What every kind of answer has."""
    columns: Columns = {"participant": _participants(table)}
    for name in NAMES:
        if name in table and (name != "criterion" or table.has_values(name)):
            columns[name] = table.names(
                name, [other for other in ("participant", *NAMES) if other != name]
            )
    if table.has_values("candidate"):
        columns["candidate"] = table.columns["candidate"]
    return columns


def _with_the_rest(table: Table, columns: Columns) -> Columns:
    rest: Columns = {
        name: table.texts(name, True) for name in table.columns if name.startswith(FURTHER)
    }
    if rest:
        rest["row"] = table.rows
    if "simulated" in table:
        rest["simulated"] = _simulated(table)
    return (
        {"criterion": [""] * len(table.rows)}
        | columns
        | rest
        | {"exclusion_reason": _exclusions(table)}
    )


def _rated(table: Table, layout: Layout) -> tuple[Columns, list[str]]:
    columns = _shared(table)
    if table.has_values("rating_id"):
        columns["rating_id"] = table.texts("rating_id")
    if table.has_values("rank"):
        columns["rank"] = table.ranks("rank")
    rated = [name for name in table.columns if name.partition(" ")[0] == "rating"]
    criteria = columns.get("criterion", [""] * len(table.rows))
    ratings = [_ratings(table, name, criteria, layout.scale) for name in rated]
    if layout.response == "scale":
        for name, values in zip(rated, ratings, strict=True):
            _require_points(table, name, values, layout.scale)
    notes = _repeats(table, columns, ratings)
    notes += [
        f"{quote(table.headings[name])} is read as a rating, so a higher number is better. If 1 is "
        'the best rank, name it as rank, and give the response "ranking".'
        for name in rated
        if fold(table.headings[name]) in ("rank", "ranks", "ranking", "place", "position")
    ]

    stacked = {name: cells * len(rated) for name, cells in _with_the_rest(table, columns).items()}
    stacked["rating"] = [rating for column in ratings for rating in column]
    stacked["criterion"] = []
    for name in rated:
        heading = "" if fold(table.headings[name]) == "rating" else table.headings[name]
        if "criterion" not in columns:
            stacked["criterion"] += [heading] * len(criteria)
        else:
            stacked["criterion"] += [f"{c}: {heading}" if rated[1:] else c for c in criteria]
    return stacked, table.notes + notes


def _chosen(table: Table) -> tuple[Columns, list[str]]:
    first, second = (table.parse(side, fold) for side in choices.SIDES)
    if not all(differ := [a != b or not a for a, b in zip(first, second, strict=True)]):
        table = table.keeping(differ, "with one system on both sides")
    ratings = choices.second_ratings(table)
    keys = [name for name in ("item", "criterion", *choices.SIDES) if name in table]
    notes = check_repeats(
        table, list(zip(*map(table.columns.__getitem__, keys), strict=True)), ratings
    )
    if not _is_our_export(table):
        choices.refuse_an_order_by_answer(table, ratings)
    table = choices.by_side(table)
    columns = _shared(table)
    columns = _with_the_rest(table, columns | choices.sides(columns["system"], ratings))
    return columns, table.notes + notes


def _typed(table: Table) -> tuple[Columns, list[str]]:
    if not all(is_given := list(map(bool, table.texts("text", may_be_empty=True)))):
        table = table.keeping(is_given, "with no text")
    own = {name: table.columns[name] for name in ("text", "context") if name in table}
    return _with_the_rest(table, _shared(table) | own), table.notes


def _require_points(table: Table, name: str, values: list, scale: Scale | None) -> None:
    given = {value for value in values if value is not None}
    if halves := [value for value in given if value % 1]:
        problem = "a scale has whole points; analyse other ratings as a slider's"
        raise table.error(min(map(values.index, halves[:20])), name, problem)
    ends = [scale.low, scale.high] if scale else given or [0]
    if max(ends) - min(ends) >= MOST_POINTS or any(end % 1 for end in ends):
        raise UserError(
            f"{table.name}: {table.headings[name]} runs from {min(ends):g} to {max(ends):g}, and a "
            f"scale has at most {MOST_POINTS} whole points; analyse it as a slider's ratings"
        )


def _ratings(table: Table, name: str, criteria: list[str], scale: Scale | None) -> list:
    limits = scale or Scale()
    rule = f"ratings run from {limits.low:g} to {limits.high:g}"
    if scale is None:
        rule += ", unless another scale is given"
    values = table.numbers(name, limits.low, limits.high, rule)
    if scale:
        return values
    given = defaultdict(list)
    for index, (criterion, value) in enumerate(zip(criteria, values, strict=True)):
        if value is not None:
            given[criterion].append((index, value))
    for pairs in given.values():
        if far := strays(value for _, value in pairs):
            at = [index for index, value in pairs if value in far]
            rest = [value for _, value in pairs if value not in far]
            problem = (
                f"{counted(len(at), 'rating')} of {' or '.join(f'{value:g}' for value in far[:5])} "
                f"among ratings of {min(rest):g} to {max(rest):g}. If that stands for no answer, "
                "empty those cells. If it is a rating, give the scale, such as 0 to 100"
            )
            raise table.error(at[0], name, problem)
    return values


def _repeats(table: Table, columns: Columns, ratings: list[list]) -> list[str]:
    """Refuses rows that were saved twice."""
    if "rating_id" not in columns:
        rated = (cells for name, cells in columns.items() if name != "participant")
        return check_repeats(
            table, list(zip(*rated, strict=True)), list(zip(*ratings, strict=True))
        )
    seen: dict[tuple, int] = {}
    named = ("participant", *NAMES, "rating_id")
    keys = zip(*(columns[name] for name in named if name in columns), strict=True)
    for index, key in enumerate(keys):
        if (earlier := seen.setdefault(key, index)) != index:
            raise table.error(index, "rating_id", f"it repeats row {table.rows[earlier]}")
    return []


def _simulated(table: Table) -> list[bool]:
    marks = table.truths("simulated")
    if (other := not marks[0]) in marks:
        problem = "simulated and real ratings are mixed; they cannot be analysed together"
        raise table.error(marks.index(other), "simulated", problem)
    return marks


def _exclusions(table: Table) -> list[str]:
    """Why each row's participant is left out of the main analysis, if they are."""

    def reason(cell: str) -> str:
        if cell.lower() in NO:
            return ""
        return MARKED if cell.lower() in YES else cell

    column = "exclusion_reason"
    reasons = table.parse(column, reason) if column in table else [""] * len(table.rows)
    # Our own export's reasons are final: a researcher may have kept someone who failed.
    if "passed_check" in table and _is_our_export(table):
        _note_those_kept(table, reasons)
    elif "passed_check" in table:
        column, passes = "passed_check", table.truths("passed_check")
        reasons = [r or ("" if ok else FAILED_CHECK) for r, ok in zip(reasons, passes, strict=True)]
    first: dict[str, int] = {}
    for index, participant in enumerate(table.columns["participant"]):
        if reasons[earlier := first.setdefault(participant, index)] != reasons[index]:
            problem = f"it differs from row {table.rows[earlier]}, which has the same participant"
            raise table.error(index, column, problem)
    return reasons


def _is_our_export(table: Table) -> bool:
    has_reasons = table.headings.get("exclusion_reason") == "exclusion_reason"
    return has_reasons and ("rating_id" in table or "simulated" in table)


def _note_those_kept(table: Table, reasons: list[str]) -> None:
    rows = zip(table.columns["participant"], table.columns["passed_check"], reasons, strict=True)
    if kept := {who for who, passed, why in rows if passed and passed.lower() in NO and not why}:
        table.notes.append(
            f"Kept {counted(len(kept), 'participant')} who failed a check, because the column "
            "exclusion_reason gives no reason to leave them out."
        )


def _participants(table: Table) -> list[str]:
    """IDs that differ only in case may be a slip or two people, and only their owner knows."""
    cells = table.texts("participant")
    spellings: dict[str, str] = {}
    for cell in dict.fromkeys(cells):
        if (other := spellings.setdefault(fold(cell), cell)) != cell:
            problem = f"{quote(cell)} and {quote(other)} differ only in case or spacing; rename one"
            raise table.error(cells.index(cell), "participant", problem)
    (busiest, most), *others = Counter(cells).most_common(2)
    if busiest.lower() in MISSING and others and most > 1.5 * others[0][1]:
        problem = (
            f"{quote(busiest)} has far more rows than anyone else, so it seems to stand for "
            "several people whose IDs are missing; give each an ID, or leave those rows out"
        )
        raise table.error(cells.index(busiest), "participant", problem)
    return cells


def choose_reference(systems: Collection[str], named: str | None) -> str:
    """The named system, else one called "baseline", else the first by name: never by outcome."""
    known = {fold(system): system for system in systems}
    if named and fold(named) not in known:
        raise UserError(f"the reference {quote(named)} is not among {listing(sorted(systems))}")
    return known.get(fold(named or "baseline"), known[min(known)])
