"""Reads a study file and the tables that it names."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, ValidationError

from tropelab.errors import UserError, explain, listing, quote
from tropelab.survey.design import Design
from tropelab.survey.schema import MAX_TEXT, Text
from tropelab.tables.items import ItemRow, read_items
from tropelab.tables.read import fold, read_table
from tropelab.tables.source import Source

MAX_FILE_BYTES = 2**20
MAX_ITEMS = 100_000
MAX_NAME = 200
MAX_PARTICIPANTS = 1_000_000
MAX_COMPLETIONS = 3_000_000
SIMULATED = "-simulated"


def check_slug(slug: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", slug):
        raise ValueError("use only letters, digits, - and _, at most 60: it becomes part of a link")
    if slug.endswith(SIMULATED):
        raise ValueError(f"{SIMULATED} is kept for simulated copies")
    return slug


class StudyFile(Design):
    slug: Annotated[str, AfterValidator(check_slug)]
    items: Text
    least_conventional: int | None = Field(None, ge=1)
    frequency_column: Text = "frequency"
    candidates: Text | None = None
    participants: int = Field(60, ge=1, le=MAX_PARTICIPANTS)
    max_completions: int | None = Field(None, ge=1, le=MAX_COMPLETIONS)
    systems: dict[Annotated[Text, Field(max_length=MAX_NAME)], dict[str, Any]] = {}


class CandidateRow(NamedTuple):
    item: str
    system: str
    rank: int
    text: str


@dataclass(frozen=True)
class Draft:
    file: StudyFile
    items: list[ItemRow]
    candidates: list[CandidateRow]

    @property
    def system_names(self) -> list[str]:
        return [*dict.fromkeys(row.system for row in self.candidates), *self.file.systems]


def read_study(path: Path) -> Draft:
    file = parse_study(Source.open(path))
    table = Source.open(path.parent / file.items)
    # One sheet of systems' outputs may serve as both tables, though its items repeat.
    listed = items_in(table) if file.items == file.candidates else read_items(table, distinct=True)
    items = listed
    if file.least_conventional:
        items = read_items(table, True, file.least_conventional, file.frequency_column)
    candidates = []
    if file.candidates:
        source, kept = Source.open(path.parent / file.candidates), {item.text for item in items}
        rows = read_candidates(source, listed, file.candidates_per_system)
        candidates = [row for row in rows if row.item in kept]
    draft = Draft(file, items, candidates)
    if problem := inconsistency(draft):
        raise UserError(f"{path.name}: {problem}")
    return draft


def parse_study(source: Source) -> StudyFile:
    if len(source.data) > MAX_FILE_BYTES:
        raise UserError(f"{source.name} is larger than the limit of 1 MB for a study file")
    try:
        return StudyFile.model_validate(tomllib.loads(source.text))
    except ValidationError as error:
        raise UserError(f"{source.name}: {explain(error)}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{source.name} is not valid TOML: {error}") from None


def items_in(candidates: Source) -> list[ItemRow]:
    return [ItemRow(text) for text in dict.fromkeys(read_table(candidates, ["item"]).names("item"))]


def read_candidates(source: Source, items: list[ItemRow], per_system: int) -> list[CandidateRow]:
    """Each system's best candidates for each item: by `rank`, or else in the file's order."""
    table = read_table(source, ["item", "system", "candidate"], ["rank"])
    known = {fold(item.text): item.text for item in items}

    def find(text: str) -> str:
        if fold(text) not in known:
            raise ValueError(f"{quote(text)} is not among the study's items")
        return known[fold(text)]

    ranks = table.ranks("rank") if "rank" in table else None
    groups: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for index, key in enumerate(zip(table.parse("item", find), table.names("system"), strict=True)):
        rank = ranks[index] if ranks else len(groups[key]) + 1
        if (earlier := groups[key].setdefault(rank, index)) != index:
            problem = f"row {table.rows[earlier]} has the same item, system and rank"
            raise table.error(index, "rank", problem)
    texts = table.texts("candidate")
    rows = []
    for (item, system), group in groups.items():
        seen: dict[str, int] = {}
        for rank, index in sorted(group.items())[:per_system]:
            if (earlier := seen.setdefault(texts[index], index)) != index:
                problem = f"this system gave {quote(texts[index])} in row {table.rows[earlier]} too"
                raise table.error(index, "candidate", problem)
            rows.append(CandidateRow(item, system, rank, texts[index]))
    return rows


def inconsistency(draft: Draft) -> str:
    file = draft.file
    names = draft.system_names
    if not names:
        return "there is nothing to rate; name a `candidates` file, or add a [systems.NAME] table"
    if len(set(map(fold, names))) < len(names):
        return f"two systems have the same name among {listing(names)}"
    if long := [name for name in names if len(name) > MAX_NAME]:
        return f"the system name {listing(long)} is longer than {MAX_NAME} characters"
    if file.reference and fold(file.reference) not in map(fold, names):
        return f"reference: {quote(file.reference)} is not one of the systems {listing(names)}"
    if len(draft.items) > MAX_ITEMS:
        return f"a study holds at most {MAX_ITEMS:,} items"
    texts = [item.text for item in draft.items] + [row.text for row in draft.candidates]
    if long := [text for text in texts if len(text) > MAX_TEXT]:
        return f"{listing(long, 1)} is longer than the limit of {MAX_TEXT:,} characters"
    if file.max_completions and file.max_completions < file.participants:
        return "max_completions: it is less than the number of participants"
    return ""
