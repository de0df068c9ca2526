"""Loads a study file, whose systems only this app can check."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from modelruns.assets import anchor
from survey.design.drafts import save_draft
from survey.design.studyfile import Draft, read_study
from survey.models import Study
from tropelab.errors import UserError, listing
from tropelab.statistics import options as planned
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
    earlier = Study.objects.filter(slug=draft.file.slug).first()
    losses = _losses(earlier, draft) if earlier else []
    study = save_draft(draft)
    for note in (*draft.notes, *losses):
        logger.info(note)
    return study


def _losses(earlier: Study, draft: Draft) -> list[str]:
    """What the stored draft has and the file lacks. It may have come from somewhere else."""
    checks = [check.item for check in draft.file.checks]
    lost = {
        "systems": [s.name for s in earlier.systems.all() if s.name not in draft.system_names],
        "checks": [check.item for check in earlier.design.checks if check.item not in checks],
    }
    notes = [
        f"Removed these {what}, which the file does not have: {listing(names)}."
        for what, names in lost.items()
        if names
    ]
    before, after = earlier.design.analysis.options, draft.file.analysis.options
    for name in planned.NAMES:
        if before.told(name) not in (after.told(name), planned.Options().told(name)):
            notes.append(
                f"The planned {name} was {before.told(name)}, and is now {after.told(name)}."
            )
    if earlier.design.preset not in (draft.file.preset, "none"):
        notes.append(
            f"The draft had the texts and check of a preset. To keep them, write preset = "
            f'"{earlier.design.preset}" at the top of the file.'
        )
    return notes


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
