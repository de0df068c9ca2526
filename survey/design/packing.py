"""A stored study as the study file and tables that would create it."""

import io
import zipfile
from pathlib import Path

import tomli_w

from survey.design.studyfile import Draft, StudyFile
from survey.models import Candidate, Failure, Study
from survey.studies import BY_HAND
from tropelab.tables.candidates import CandidateRow
from tropelab.tables.items import ItemRow
from tropelab.tables.write import as_csv


def draft_of(study: Study) -> Draft:
    supplied = Candidate.objects.filter(system__study=study, system__options__isnull=True)
    fields = ("item__text", "system__name", "rank", "text")
    candidates = [CandidateRow(*row) for row in supplied.order_by("id").values_list(*fields)]
    empty = Failure.objects.filter(system__study=study, system__options__isnull=True)
    pairs = empty.order_by("id").values_list("item__text", "system__name")
    candidates += [CandidateRow(item, system, 1, "") for item, system in pairs]
    keys = {
        "slug": study.slug,
        "items": "items.csv",
        "candidates": "candidates.csv" if candidates else None,
        "participants": study.participants,
        "max_completions": study.max_completions if study.has_own_cap else None,
        "systems": {s.name: s.options for s in study.systems.all() if s.options is not None},
    }
    items = [ItemRow(*row) for row in study.items.values_list("text", "target", "source")]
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
    dropped = set(study.items.filter(dropped=BY_HAND).values_list("text", flat=True))
    items = [tuple(vars(item).values()) for item in draft.items if item.text not in dropped]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study.toml", tomli_w.dumps(keys, multiline_strings=True))
        archive.writestr("items.csv", as_csv([("item", "target", "source"), *items]))
        if rows := [row for row in draft.candidates if row.item not in dropped]:
            archive.writestr(
                "candidates.csv", as_csv([("item", "system", "rank", "candidate"), *rows])
            )
    return file.getvalue()


def portable(name: str) -> str:
    """A hub name, or a file's without this machine's folders."""
    return Path(name).name if name.startswith("/") else name
