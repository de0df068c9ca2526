"""Loads a study file, whose systems only this app can check."""

from collections.abc import Mapping
from pathlib import Path

from tropelab.errors import UserError
from tropelab.modelruns.assets import anchor
from tropelab.survey.models import Study
from tropelab.survey.studies import save_draft
from tropelab.survey.studyfile import read_study


def load_study(path: Path, overrides: Mapping[str, object] | None = None) -> Study:
    """`overrides` are options that replace those of every system."""
    draft = read_study(path)
    for name, options in draft.file.systems.items():
        try:
            draft.file.systems[name] = anchor({**options, **(overrides or {})}, path.parent)
        except UserError as error:
            raise UserError(f"{path.name}, [systems.{name}]: {error}") from None
    return save_draft(draft)
