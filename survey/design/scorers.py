"""Which of a study's scored columns hold for it as it is now."""

from typing import Any

from survey.design.spec import Design
from survey.models import Scorer, Study
from survey.responses.base import Criterion


def rubric_of(design: Design, criterion: Criterion) -> dict[str, Any]:
    """A judge's options, so that it reads what participants read."""
    keys = criterion.model_dump(include={"points", "low", "high", "labels"}, exclude_none=True)
    told = {"question": criterion.text, "guidance": criterion.help}
    return told | keys | {"instructions": design.wording.instructions}


def is_current(scorer: Scorer, design: Design) -> bool:
    """A judge's scores answer a criterion only as it was worded."""
    return scorer.rubric is None or any(scorer.rubric == rubric_of(design, c) for c in design.asked)


def scorers_of(study: Study) -> list[Scorer]:
    """A simulation's copy has those of its study."""
    stored = Scorer.objects.filter(study=study.rehearses_id or study.id, is_next=False)
    return [scorer for scorer in stored if is_current(scorer, study.design)]
