"""Reads a study file and the tables that it names."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from survey.design.schema import MAX_TEXT, Text
from survey.design.spec import Design
from survey.responses import kinds
from survey.responses.base import About
from tropelab.errors import Message, UserError, explain, listing, quote
from tropelab.systems.options import systems
from tropelab.tables import candidates as outputs
from tropelab.tables import items as listed
from tropelab.tables.candidates import CandidateRow
from tropelab.tables.formats.source import Source, Undecodable
from tropelab.tables.header import Wanted, best_header
from tropelab.tables.items import ItemRow
from tropelab.tables.ratings.choices import TIE
from tropelab.tables.text import fold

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


Column = Literal[
    "item", "target", "source", "context", "group", "condition", "system", "candidate", "rank"
]


class StudyFile(Design):
    slug: Annotated[str, AfterValidator(check_slug)]
    items: Text
    least_conventional: int | None = Field(None, ge=1)
    frequency_column: Text = "frequency"
    candidates: Text | None = None
    encoding: Text | None = None
    columns: dict[Column, Text] = {}
    participants: int = Field(60, ge=1, le=MAX_PARTICIPANTS)
    max_completions: int | None = Field(None, ge=1, le=MAX_COMPLETIONS)
    systems: dict[Annotated[Text, Field(max_length=MAX_NAME)], dict[str, Any]] = {}

    @classmethod
    def defaults_for(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A system's preset words the usual slider, so it is no default beside other criteria."""
        criteria, own = given.get("criteria"), given.get("systems")
        if criteria and isinstance(criteria, list):
            names = (
                str(each.get("response")).lower() for each in criteria if isinstance(each, dict)
            )
            compares = any(name in kinds() and kinds()[name].about is About.ALL for name in names)
            return {"candidates_per_system": 1} if compares else {}
        return {"preset": preset_of(own.values())} if isinstance(own, dict) else {}


def preset_of(options: Iterable[object]) -> str:
    """That of the first of these systems that has one."""
    models = (str(each.get("model")).lower() for each in options if isinstance(each, dict))
    presets = (systems()[model].preset for model in models if model in systems())
    return next((preset for preset in presets if preset != "none"), "none")


@dataclass(frozen=True)
class Draft:
    file: StudyFile
    items: list[ItemRow]
    candidates: list[CandidateRow]
    notes: list[str] = field(default_factory=list, compare=False)  # From reading its tables.
    # By an item's earlier text, the one that corrects it.
    respelled: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def system_names(self) -> list[str]:
        return [*dict.fromkeys(row.system for row in self.candidates), *self.file.systems]


def read_study(path: Path, encoding: str | None = None) -> Draft:
    """`encoding` takes the place of the file's own key."""
    file = parse_study(Source.open(path))
    file = file.model_copy(update={"encoding": encoding or file.encoding})
    item_file = Source.open(path.parent / file.items, file.encoding)
    if not file.candidates:
        candidate_file = None
    elif file.candidates == file.items:
        candidate_file = item_file
    else:
        candidate_file = Source.open(path.parent / file.candidates, file.encoding)
    draft = read_tables(file, item_file, candidate_file)
    if problem := inconsistency(draft):
        raise UserError(f"{path.name}: {problem}")
    return draft


def parse_study(source: Source) -> StudyFile:
    if len(source.data) > MAX_FILE_BYTES:
        raise UserError(f"{source.name} is larger than the limit of 1 MB for a study file")
    try:
        return StudyFile.model_validate(tomllib.loads(source.text))
    except Undecodable as error:
        raise UserError(f"{error.problem}; save the study file as UTF-8") from None
    except ValidationError as error:
        raise UserError(f"{source.name}: {explain(error)}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{source.name} is not valid TOML: {error}") from None


def read_tables(file: StudyFile, item_file: Source, candidate_file: Source | None) -> Draft:
    item_columns, candidate_columns = shared_out(file.columns, item_file, candidate_file)
    table = candidate_file and outputs.candidate_table(candidate_file, candidate_columns)
    notes = []
    # One sheet of systems' outputs may serve as both tables, though its items repeat.
    if table and item_file is candidate_file and not file.least_conventional:
        every = items = outputs.items_in(table)
    else:
        frequency = file.frequency_column if file.least_conventional else None
        sheet = listed.item_table(item_file, item_columns, frequency)
        listed.refuse_repeats(sheet)
        every, items = listed.items_of(sheet), listed.items_of(sheet, file.least_conventional)
        notes += sheet.named_notes()
    if not table:
        return Draft(file, items, [], notes)
    rows, more = outputs.best_candidates(table, every, file.candidates_per_system)
    kept = {item.text for item in items}
    return Draft(file, items, [row for row in rows if row.item in kept], notes + more)


def shared_out(
    columns: Mapping[Any, str], item_file: Source | None, candidate_file: Source | None
) -> tuple[dict[str, str], dict[str, str]]:
    """The headings named for each table. One for `item` need be in only one of the two."""
    for_items = {name: columns[name] for name in listed.COLUMNS if name in columns}
    for_candidates = {name: columns[name] for name in outputs.COLUMNS if name in columns}
    if item_file in (None, candidate_file):
        for_candidates |= {name: columns[name] for name in outputs.OF_ITEMS if name in columns}
    if "item" in columns and item_file and candidate_file:
        wanted = Wanted(["item"], mapped={"item": columns["item"]})
        if best_header(item_file, wanted).missing:
            del for_items["item"]
        elif best_header(candidate_file, wanted).missing:
            del for_candidates["item"]
    return for_items, for_candidates


def inconsistency(draft: Draft) -> str:
    file = draft.file
    names = draft.system_names
    if not names and file.needs_candidates:
        return Message(
            "there is nothing to rate; name a `candidates` file, or add a [systems.NAME] table",
            "there would be nothing to rate; first choose a model or upload candidates on the "
            "Items tab",
        )
    if TIE in map(fold, names) and file.asking(About.ALL):
        return f"no system can be named {quote(TIE)}, which stands for a tie in the choices"
    if len(set(map(fold, names))) < len(names):
        return f"two systems have the same name among {listing(names)}"
    if long := [name for name in names if len(name) > MAX_NAME]:
        return f"the system name {listing(long)} is longer than {MAX_NAME} characters"
    if file.reference and fold(file.reference) not in map(fold, names):
        problem = f"{quote(file.reference)} is not one of the systems {listing(names)}"
        return Message.about("reference", problem)
    if len(draft.items) > MAX_ITEMS:
        return f"a study holds at most {MAX_ITEMS:,} items"
    texts = [text for item in draft.items for text in (item.text, item.context, item.group)]
    texts += [row.text for row in draft.candidates]
    rows: list[ItemRow | CandidateRow] = [*draft.items, *draft.candidates]
    texts += [cell for row in rows for _, cell in row.carried]
    if long := [text for text in texts if len(text) > MAX_TEXT]:
        return f"{listing(long, 1)} is longer than the limit of {MAX_TEXT:,} characters"
    if file.max_completions and file.max_completions < file.participants:
        return Message.about("max_completions", "it is less than the number of participants")
    return ""
