"""Loads a study file, whose systems only this app can check."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from modelruns.assets import anchor
from survey.design.drafts import save_draft
from survey.design.studyfile import Draft, read_study
from survey.models import Study
from tropelab.errors import UserError
from tropelab.systems.base import Options
from tropelab.systems.options import parse_options, system_named

logger = logging.getLogger(__name__)


def load_study(
    path: Path,
    overrides: Mapping[str, object] | None = None,
    encoding: str | None = None,
    slug: str | None = None,
) -> Study:
    """`overrides` replace the options of every system, and `slug` replaces the file's."""
    draft = checked_draft(path, overrides, encoding)
    if slug:
        draft = replace(draft, file=draft.file.model_copy(update={"slug": slug}))
    study = save_draft(draft)
    for note in draft.notes:
        logger.info(note)
    return study


def checked_draft(
    path: Path, overrides: Mapping[str, object] | None = None, encoding: str | None = None
) -> Draft:
    draft = read_study(path, encoding)
    for name, options in draft.file.systems.items():
        try:
            chosen = _checked({**options, **(overrides or {})}, draft.file.encoding)
            draft.file.systems[name] = anchor(chosen, path.parent)
        except UserError as error:
            raise UserError(f"{path.name}, [systems.{name}]: {error}") from None
    return draft


def _checked(given: dict[str, object], encoding: str | None) -> Options:
    """A system's own tables have the study file's encoding, unless it names another."""
    kind = system_named(given.get("model"))
    if not kind.proposes:
        raise UserError(f"{given['model']} scores candidates, and proposes none to be rated")
    if any(key in given and not asset.on_hub for key, asset in kind.assets().items()):
        given.setdefault("encoding", encoding)
    return parse_options(given)
