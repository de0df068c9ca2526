"""Loads a study file, whose systems only this app can check."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tropelab.errors import UserError
from tropelab.modelruns.assets import anchor
from tropelab.modelruns.interpreters.options import TABLES
from tropelab.survey.models import Study
from tropelab.survey.studies import save_draft
from tropelab.survey.studyfile import read_study

logger = logging.getLogger(__name__)


def load_study(
    path: Path,
    overrides: Mapping[str, object] | None = None,
    encoding: str | None = None,
    slug: str | None = None,
) -> Study:
    """`overrides` replace the options of every system, and `slug` replaces the file's."""
    draft = read_study(path, encoding)
    if slug:
        draft = replace(draft, file=draft.file.model_copy(update={"slug": slug}))
    for name, options in draft.file.systems.items():
        given = {**options, **(overrides or {})}
        if given.keys() & set(TABLES):
            given.setdefault("encoding", draft.file.encoding)
        try:
            draft.file.systems[name] = anchor(given, path.parent)
        except UserError as error:
            raise UserError(f"{path.name}, [systems.{name}]: {error}") from None
    study = save_draft(draft)
    for note in draft.notes:
        logger.info(note)
    return study
