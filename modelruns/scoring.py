"""Scores a study's candidates with a model, on workers. Unlike generating, it may follow launch."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from django.db.models import Sum
from tqdm import tqdm

from modelruns.assets import anchor, inputs_of
from modelruns.models import ScoreChunk
from modelruns.runs import chunked
from survey.design.scorers import is_current
from survey.exports.further import available
from survey.models import Candidate, Item, Scorer, Study
from survey.models.scores import score_key
from survey.responses.base import About, Criterion
from survey.studies import BATCH, locked
from tropelab.errors import UserError, listing, quote
from tropelab.site.jobs.dispatch import send
from tropelab.site.jobs.foreground import see_through
from tropelab.site.jobs.models import Job
from tropelab.systems.base import Options, Score
from tropelab.systems.scoring import Scored
from tropelab.tables.items import ItemRow
from tropelab.tables.ratings.codebook import RATING_COLUMNS
from tropelab.tables.text import fold, heading_key

LONGEST_NAME = 100


def judged_criterion(study: Study, name: str | None) -> Criterion:
    """The one of that name, or else the only one that rates each candidate."""
    rated = study.design.asking(About.EACH)
    if not rated:
        raise UserError(
            f"a judge rates one candidate at a time, and no criterion of {study} does; give it a "
            "--question of its own"
        )
    found = [each for each in rated if not name or fold(each.name) == fold(name)]
    if len(found) != 1:
        names = listing([each.name for each in rated if each.name], 20)
        raise UserError(f"--criterion must be one of {names}" if names else "leave out --criterion")
    return found[0]


def score_study(
    study: Study, options: Options, name: str, afresh: bool = False, rubric: dict | None = None
) -> Scored:
    """`rubric` is that of the criterion which a judge's options were made from."""
    stored = anchor(options, Path.cwd())
    wanted = {"options": stored, "inputs": inputs_of(stored), "rubric": rubric}
    scorer = _started(study, options, name, wanted, afresh)
    chunks = ScoreChunk.objects.filter(scorer=scorer)
    send(list(chunks.filter(state=Job.State.WAITING)))

    def size(**states: Any) -> int:
        return chunks.filter(**states).aggregate(size=Sum("size", default=0))["size"]

    with tqdm(desc="Scoring", total=size(), disable=None) as bar:
        for _ in see_through(chunks):
            bar.update(size(state=Job.State.DONE) - bar.n)
    if failed := chunks.filter(state=Job.State.FAILED).first():
        raise UserError(f"{failed.problem}. Scoring again goes on from here")
    if not Scorer.objects.filter(id=scorer.id).exists():
        raise UserError(f"another command has since begun to score {quote(name)} anew")
    return _scored(scorer)


def _started(
    study: Study, options: Options, name: str, wanted: Mapping[str, Any], afresh: bool
) -> Scorer:
    """Adds chunks for the candidates that are neither scored nor under way."""
    if study.is_simulated:
        raise UserError(f"{study} has the scores of {study.rehearses}, so score that study")
    with locked(study.id):
        pairs = pairs_of(study.items.filter(dropped=""))
        if not pairs:
            raise UserError(f"{study} has no candidates to score; generate or upload them first")
        scorer = _scorer(study, name, wanted, afresh)
        chunks = ScoreChunk.objects.filter(scorer=scorer)
        chunks.exclude(state__in=Job.OPEN).delete()
        done = set(scorer.scores.values_list("key", flat=True))
        lacking = {id for (id, _), pair in pairs.items() if score_key(*pair) not in done}
        lacking -= {id for chunk in chunks.all() for id in chunk.item_ids}
        new = [
            ScoreChunk(scorer=scorer, item_ids=p, size=len(p))
            for p in chunked(sorted(lacking), options)
        ]
        ScoreChunk.objects.bulk_create(new, BATCH)
    return scorer


def _scorer(study: Study, name: str, wanted: Mapping[str, Any], afresh: bool) -> Scorer:
    if not heading_key(name) or len(name) > LONGEST_NAME:
        raise UserError(f"a column's name needs a letter, and at most {LONGEST_NAME} characters")
    alike = [each for each in study.scorers.all() if heading_key(each.name) == heading_key(name)]
    for each in alike:
        is_same = all(getattr(each, key) == value for key, value in wanted.items())
        if is_same and (each.is_next or not afresh):
            return each
    if earlier := next((each for each in alike if not each.is_next), None):
        name = earlier.name
        _refuse_if_frozen(earlier)
        if is_current(earlier, study.design) and not afresh:
            raise UserError(
                f"the column {quote(name)} was scored with other options or files; give another "
                "--name, or --afresh to replace its scores"
            )
    elif heading_key(name) in map(heading_key, [*available(study), *RATING_COLUMNS, "score"]):
        raise UserError(f"the exports of {study} have a column {quote(name)}; give another --name")
    for each in alike:
        if each.is_next:
            each.delete()
    return study.scorers.create(name=name, is_next=True, **wanted)


def take_over(scorer: Scorer) -> None:
    """Once it has shown that it works, a scorer replaces the column's earlier one."""
    for earlier in Scorer.objects.filter(study=scorer.study_id, name=scorer.name, is_next=False):
        _refuse_if_frozen(earlier)
        earlier.delete()
    scorer.is_next = False


def _refuse_if_frozen(scorer: Scorer) -> None:
    study = Study.objects.get(id=scorer.study_id)
    planned = map(heading_key, study.design.analysis.options.columns)
    if not study.is_draft and heading_key(scorer.name) in planned:
        raise UserError(
            f"{quote(scorer.name)} is in the plan that launch froze; give another --name"
        )


def pairs_of(items: Iterable[Item]) -> dict[tuple[int, str], tuple[ItemRow, str]]:
    """What a model scores, by the item's ID and the candidate's text."""
    rows = {item.id: item.row for item in items}
    span = min(rows, default=0), max(rows, default=0)
    texts = Candidate.objects.filter(item__id__range=span).values_list("item", "text")
    return {(id, text): (rows[id], text) for id, text in texts.order_by("id") if id in rows}


def _scored(scorer: Scorer) -> Scored:
    scores = {each.key: Score(each.value, each.problem) for each in scorer.scores.all()}
    items = {item.id: item.row for item in scorer.study.items.filter(dropped="")}
    candidates = Candidate.objects.filter(item__study=scorer.study, item__dropped="")
    shown = candidates.order_by("item__position", "system", "rank")
    missing = Score(problem="the study changed while it was scored; score again")
    rows = [
        (items[id].text, system, text, scores.get(score_key(items[id], text), missing))
        for id, system, text in shown.values_list("item", "system__name", "text")
    ]
    cells = [items[id].cells() for id in shown.values_list("item", flat=True)]
    return Scored(scorer.options["model"], rows, [], cells)
