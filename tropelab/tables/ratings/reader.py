"""Reads a table of ratings."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tropelab.errors import UserError, counted, listing, quote
from tropelab.tables.arguments import Assignments, assignments, column_pairs, several
from tropelab.tables.formats.source import Source
from tropelab.tables.header import NoHeader, Wanted, find_header
from tropelab.tables.ratings.repeats import check_repeats
from tropelab.tables.ratings.scale import Scale, strays
from tropelab.tables.ratings.where import parse_conditions
from tropelab.tables.read import read_below
from tropelab.tables.table import MISSING, Table
from tropelab.tables.text import fold

REQUIRED = ("participant", "item", "system", "rating")
OPTIONAL = (
    *("criterion", "rank", "candidate", "passed_check"),
    *("exclusion_reason", "rating_id", "simulated"),
)
NAMES = ("item", "system", "criterion")

# Values of `exclusion_reason`.
UNFINISHED = "did not finish"
FAILED_CHECK = "failed a check"
MARKED = "marked as excluded"
# What a file may have there in place of a reason.
YES = {"true", "t", "yes", "y", "1", "1.0", "x"}
NO = {"false", "f", "no", "n", "0", "0.0", "-", *MISSING}

Columns = dict[str, list]


@dataclass(frozen=True)
class Layout:
    """What the user says about a file of ratings."""

    columns: Sequence[Sequence[str]] = ()  # Pairs of our name and the file's heading.
    where: Sequence[str] = ()
    scale: Scale | None = None

    @classmethod
    def of(
        cls, column: Assignments = (), where: Assignments = (), scale: Sequence[float] | None = None
    ) -> "Layout":
        """From the options of those names."""
        ends = None if scale is None else Scale.between(several(scale))
        return cls(column_pairs(column, REQUIRED + OPTIONAL), assignments(where), ends)


def read_ratings(source: Source, layout: Layout) -> tuple[Columns, list[str]]:
    """A row for each rating and criterion, and notes on what was left out."""
    table, rated = _table(source, layout)
    columns: Columns = {
        "participant": _participants(table),
    }
    for name in NAMES:
        if name in REQUIRED or table.has_values(name):
            columns[name] = table.names(
                name, [other for other in ("participant", *NAMES) if other != name]
            )
    if table.has_values("rating_id"):
        columns["rating_id"] = table.texts("rating_id")
    if table.has_values("candidate"):
        columns["candidate"] = table.columns["candidate"]
    if table.has_values("rank"):
        columns["rank"] = table.ranks("rank")
    criteria = columns.get("criterion", [""] * len(table.rows))
    ratings = [_ratings(table, name, criteria, layout.scale) for name in rated]
    notes = table.notes + _repeats(table, columns, ratings)
    if "simulated" in table:
        columns["simulated"] = _simulated(table)
    columns["exclusion_reason"] = _exclusions(table)

    stacked = {name: cells * len(rated) for name, cells in columns.items()}
    stacked["rating"] = [rating for column in ratings for rating in column]
    stacked["criterion"] = []
    for name in rated:
        heading = "" if fold(table.headings[name]) == "rating" else table.headings[name]
        if "criterion" not in columns:
            stacked["criterion"] += [heading] * len(criteria)
        else:
            stacked["criterion"] += [f"{c}: {heading}" if rated[1:] else c for c in criteria]
    return stacked, notes


def _table(source: Source, layout: Layout) -> tuple[Table, list[str]]:
    """The rows that are ratings, and the names of the columns that hold their values."""
    mapped: dict[str, str] = {}
    rated = ["rating"]
    for name, heading in layout.columns:
        if name == "rating" and name in mapped:
            rated.append(name := f"rating {len(rated) + 1}")
        if mapped.setdefault(name, heading) != heading:
            raise UserError(f"{name} is given two headings; only rating can have several")
    wanted = Wanted(REQUIRED, OPTIONAL, {"criterion": ["criterion", "criteria"]}, mapped)
    try:
        header = find_header(source, wanted)
    except NoHeader as error:
        raise UserError(
            f"{error}. Name the file's own headings if they differ. The table needs one row for "
            "each rating, so one with a column for each item or system must be reshaped first"
        ) from None
    places, conditions = dict(header.places), parse_conditions(layout.where)
    for each in conditions:
        places[f"where {each.column}"] = header.find([each.column]) or places.get(each.column, [])
        if not places[f"where {each.column}"]:
            has = listing(header.cells, 12)
            raise UserError(f"{source.name} has no column {quote(each.column)}; it has {has}")
    table = read_below(source, header, places)
    for each in conditions:
        name = f"where {each.column}"
        table = each.apply(table, name, is_private=places[name] == places["participant"])
    # Such as jsPsych's rows for its instructions.
    pairs = zip(table.columns["item"], table.columns["system"], strict=True)
    is_rating = [item != system or item.lower() not in MISSING for item, system in pairs]
    if not all(is_rating):
        table = table.keeping(is_rating, "with no item and no system")
    return table, rated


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
    named = (*REQUIRED[:3], "criterion", "rating_id")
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
    is_our_export = table.headings.get(column) == column and "rating_id" in table
    if "passed_check" in table and not is_our_export:
        column, passes = "passed_check", table.truths("passed_check")
        reasons = [r or ("" if ok else FAILED_CHECK) for r, ok in zip(reasons, passes, strict=True)]
    first: dict[str, int] = {}
    for index, participant in enumerate(table.columns["participant"]):
        if reasons[earlier := first.setdefault(participant, index)] != reasons[index]:
            problem = f"it differs from row {table.rows[earlier]}, which has the same participant"
            raise table.error(index, column, problem)
    return reasons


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
