"""Which tables a study has, and which study a draft's answers come from."""

from collections.abc import Callable, Iterator

from django.db.models import Q

from survey.exports.answers import choice_rows, rating_rows, text_rows
from survey.exports.materials import candidate_rows
from survey.exports.participants import participant_rows
from survey.models import Answer, Candidate, Study
from survey.responses.base import About
from tropelab.errors import UserError
from tropelab.tables.write import Row

Table = Callable[[Study], Iterator[Row]]

OF_ANSWERS: dict[About, Table] = {
    About.EACH: rating_rows,
    About.ALL: choice_rows,
    About.ITEM: text_rows,
}


def answer_tables(study: Study) -> dict[str, Table]:
    """Those that its criteria fill."""
    design = study.design
    return {about.value: rows for about, rows in OF_ANSWERS.items() if design.asking(about)}


def tables_of(study: Study) -> dict[str, Table]:
    return answer_tables(study) | {"participants": participant_rows, "candidates": candidate_rows}


def _has_answers(study: Study) -> bool:
    typed = [criterion.name for criterion in study.design.asking(About.ITEM)]
    about_items = Q(candidate__isnull=False) | Q(asked__in=typed)
    return Answer.objects.filter(about_items, trial__visit__study=study).exists()


def with_ratings(study: Study) -> Study:
    """The study itself. Only a draft, which nobody can rate, gives way to its simulated copy."""
    rehearsal = Study.objects.filter(rehearses=study).first()
    if rehearsal is None or _has_answers(study):
        return study
    if not study.is_draft:
        raise UserError(f"{study} has no ratings yet; for the simulated ones, name {rehearsal}")
    if _proposed(study) != _proposed(rehearsal):
        raise UserError(
            f"the candidates of {study} have changed since it was simulated; simulate it again, "
            f"or name {rehearsal} for the earlier ratings"
        )
    if study.design.analysis.options != rehearsal.design.analysis.options:
        raise UserError(
            f"the planned analysis of {study} has changed since it was simulated; simulate it again"
        )
    if study.design.asked != rehearsal.design.asked:
        raise UserError(
            f"{study} asks otherwise than when it was simulated; simulate it again, or name "
            f"{rehearsal} for the earlier answers"
        )
    return rehearsal


def _proposed(study: Study) -> set[tuple]:
    candidates = Candidate.objects.filter(item__study=study)
    return set(candidates.values_list("item__text", "system__name", "rank", "text"))
