"""The ratings table, as the survey exports it and the analysis reads it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tropelab.errors import UserError, listing, quote
from tropelab.tables.read import Table, fold, read_table
from tropelab.tables.source import Source

REQUIRED = ("participant", "item", "system", "rating")
OPTIONAL = ("rank", "candidate", "passed_check", "exclusion_reason", "rating_id", "simulated")

# Values of `exclusion_reason`.
UNFINISHED = "did not finish"
FAILED_CHECK = "failed a check"

Columns = dict[str, list]


@dataclass(frozen=True)
class Scale:
    low: float = 0
    high: float = 100


def read_ratings(source: Source, scale: Scale, headings: Mapping[str, str]) -> Columns:
    """`headings` gives the file's own name for any column that it calls otherwise."""
    required = [*REQUIRED, *(name for name in OPTIONAL if name in headings)]
    table = read_table(source, required, OPTIONAL, {name: [h] for name, h in headings.items()})
    rule = f"ratings run from {scale.low:g} to {scale.high:g}, unless --scale says otherwise"
    columns: Columns = {
        "participant": _participants(table),
        "item": table.names("item"),
        "system": table.names("system"),
        "rating": table.numbers("rating", scale.low, scale.high, rule),
    }
    if any(table.columns.get("candidate", ())):
        columns["candidate"] = table.columns["candidate"]
    if any(table.columns.get("rating_id", ())):
        columns["rating_id"] = table.texts("rating_id")
        seen: dict[tuple, int] = {}
        keys = zip(*(columns[name] for name in (*REQUIRED[:3], "rating_id")), strict=True)
        for index, key in enumerate(keys):
            if (earlier := seen.setdefault(key, index)) != index:
                raise table.error(index, "rating_id", f"it repeats row {table.rows[earlier]}")
    if "rank" in table:
        columns["rank"] = table.ranks("rank")
    if "simulated" in table:
        columns["simulated"] = table.truths("simulated")
        if (other := not columns["simulated"][0]) in columns["simulated"]:
            problem = "simulated and real ratings are mixed; they cannot be analysed together"
            raise table.error(columns["simulated"].index(other), "simulated", problem)
    stated = table.columns.get("exclusion_reason", [""] * len(table.rows))
    column, reasons = "exclusion_reason", ["" if r == "NA" else r for r in stated]  # R's "none".
    # Our own export's reasons are final: a researcher may have kept someone who failed.
    if "passed_check" in table and not (column in table and "rating_id" in columns):
        column, passes = "passed_check", table.truths("passed_check")
        reasons = [r or ("" if ok else FAILED_CHECK) for r, ok in zip(reasons, passes, strict=True)]
    first: dict[str, int] = {}
    for index, participant in enumerate(columns["participant"]):
        if reasons[earlier := first.setdefault(participant, index)] != reasons[index]:
            problem = f"it differs from row {table.rows[earlier]}, which has the same participant"
            raise table.error(index, column, problem)
    return columns | {"exclusion_reason": reasons}


def _participants(table: Table) -> list[str]:
    """IDs that differ only in case may be a slip or two people, and only their owner knows."""
    cells = table.texts("participant")
    spellings: dict[str, str] = {}
    for cell in dict.fromkeys(cells):
        if (other := spellings.setdefault(fold(cell), cell)) != cell:
            problem = f"{quote(cell)} and {quote(other)} differ only in case or spacing; rename one"
            raise table.error(cells.index(cell), "participant", problem)
    return cells


def choose_reference(systems: Collection[str], named: str | None) -> str:
    """The named system, else one called "baseline", else the first by name: never by outcome."""
    known = {fold(system): system for system in systems}
    if named and fold(named) not in known:
        raise UserError(f"the reference {quote(named)} is not among {listing(sorted(systems))}")
    return known.get(fold(named or "baseline"), known[min(known)])
