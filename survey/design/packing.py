"""A stored study as the study file and tables that would create it."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import tomli_w

from survey.design.drafts import BY_HAND
from survey.design.studyfile import Draft, StudyFile
from survey.models import Candidate, Failure, Study
from tropelab.tables.candidates import CandidateRow
from tropelab.tables.items import COLUMNS as ITEM_COLUMNS
from tropelab.tables.table import Carried
from tropelab.tables.text import heading_key
from tropelab.tables.write import as_csv


def draft_of(study: Study) -> Draft:
    supplied = Candidate.objects.filter(system__study=study, system__options__isnull=True)
    fields = ("item__text", "system__name", "rank", "text", "carried")
    rows = supplied.order_by("id").values_list(*fields)
    candidates = [
        CandidateRow(item, system, rank, text, tuple(sorted((carried or {}).items())))
        for item, system, rank, text, carried in rows
    ]
    empty = Failure.objects.filter(system__study=study, system__options__isnull=True)
    pairs = empty.order_by("id").values_list("item__text", "system__name")
    candidates += [CandidateRow(item, system, 1, "") for item, system in pairs]
    candidates = list(dict.fromkeys(candidates))  # A text has the same ones in each context.
    keys = {
        "slug": study.slug,
        "items": "items.csv",
        "candidates": "candidates.csv" if candidates else None,
        "participants": study.participants,
        "max_completions": study.max_completions if study.has_own_cap else None,
        "systems": {s.name: s.options for s in study.systems.all() if s.options is not None},
    }
    items = [item.row for item in study.items.all()]
    return Draft(StudyFile.model_validate(study.design_data | keys), items, candidates)


def packed(study: Study) -> bytes:
    """A zip file. Items that were dropped by hand stay out, and so do this machine's paths."""
    draft = draft_of(study)
    keys = draft.file.model_dump(mode="json", exclude={"columns"}, exclude_none=True)
    keys["systems"] = {
        name: {
            key: portable(value) if isinstance(value, str) else value
            for key, value in options.items()
            if value is not None
        }
        for name, options in draft.file.systems.items()
    }
    items = [item.row for item in study.items.exclude(dropped=BY_HAND)]
    texts = {item.text for item in items}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study.toml", tomli_w.dumps(keys, multiline_strings=True))
        archive.writestr("items.csv", _table(ITEM_COLUMNS, [astuple(item) for item in items]))
        if rows := [row for row in draft.candidates if row.item in texts]:
            archive.writestr(
                "candidates.csv", _table(("item", "system", "rank", "candidate"), rows)
            )
    return file.getvalue()


def _table(header: Sequence[str], rows: Sequence[Sequence]) -> bytes:
    """Each row ends with its carried cells, which get columns of their own. Empty columns go."""
    records = [dict(zip(header, row[:-1], strict=True)) | _apart(row[-1], header) for row in rows]
    used = (key for record in records for key, cell in record.items() if cell or key == "candidate")
    columns = list(dict.fromkeys(used))
    return as_csv([columns, *([record.get(key, "") for key in columns] for record in records)])


def _apart(carried: Carried, header: Sequence[str]) -> dict[str, str]:
    return {f"other {key}" if heading_key(key) in header else key: cell for key, cell in carried}


def portable(name: str) -> str:
    """A hub name, or a file's without this machine's folders."""
    return Path(name).name if name.startswith("/") else name
