"""A study's ratings and candidates as long tables. Each column is declared with its meaning."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from survey.models import Answer, Candidate, Study, Trial, Visit
from survey.taking.exclusions import answers_by_step
from survey.taking.pages import ItemPage, page_of
from survey.taking.script import launched_script
from tropelab.errors import UserError
from tropelab.tables.ratings.codebook import RATING_COLUMNS
from tropelab.tables.ratings.reader import UNFINISHED
from tropelab.tables.write import Row

PARTICIPANT_COLUMNS = {
    "participant": RATING_COLUMNS["participant"],
    "consented_at": "When they agreed, in UTC.",
    "consent_sha256": "A hash of the consent text that they agreed to.",
    "pages": "How many pages they submitted.",
    "seconds": "Time on those pages.",
    "focus_losses": "How often they left the window; empty if JavaScript was off.",
    "flags": "Speeding, straight-lining, scripted input or no JavaScript.",
    **{
        key: RATING_COLUMNS[key]
        for key in ("passed_check", "exclusion_reason", "surplus", "simulated")
    },
}
CANDIDATE_COLUMNS = ("item", "system", "rank", "candidate", "score", "shared", "dropped")


class Proposal(NamedTuple):
    item: str
    system: str
    rank: int
    text: str
    score: float | None
    dropped: str


def pseudonym(study: Study, number: int) -> str:
    return f"{'simulated' if study.is_simulated else 'p'}{number:04}"


def flags_text(flags: list[str]) -> str:
    return "; ".join(flags)


def with_ratings(study: Study) -> Study:
    """The study itself. Only a draft, which nobody can rate, gives way to its simulated copy."""
    rehearsal = Study.objects.filter(rehearses=study).first()
    if rehearsal is None or _ratings().filter(trial__visit__study=study).exists():
        return study
    if not study.is_draft:
        raise UserError(f"{study} has no ratings yet; for the simulated ones, name {rehearsal}")
    if _proposed(study) != _proposed(rehearsal):
        raise UserError(
            f"the candidates of {study} have changed since it was simulated; simulate it again, "
            f"or name {rehearsal} for the earlier ratings"
        )
    return rehearsal


def _ratings() -> QuerySet[Answer]:
    return Answer.objects.exclude(candidate=None)


def _proposed(study: Study) -> set[tuple]:
    candidates = Candidate.objects.filter(item__study=study)
    return set(candidates.values_list("item__text", "system__name", "rank", "text"))


def proposals(study: Study) -> dict[int, tuple[Proposal, list[Proposal]]]:
    """By candidate ID: the candidate, and all that share its slider, itself included."""
    candidates = Candidate.objects.filter(item__study=study)
    fields = ("id", "item__text", "system__name", "rank", "text", "score", "item__dropped")
    sliders: dict[tuple[str, str], list[Proposal]] = defaultdict(list)
    found = {}
    for id, *values in candidates.order_by("item__position", "system", "rank").values_list(*fields):
        proposal = Proposal(*values)
        sliders[proposal.item, proposal.text].append(proposal)
        found[id] = proposal, sliders[proposal.item, proposal.text]
    return found


def candidate_rows(study: Study) -> Iterator[Row]:
    yield CANDIDATE_COLUMNS
    for proposal, sharing in proposals(study).values():
        yield *proposal[:-1], len(sharing) > 1, proposal.dropped


def rating_rows(study: Study) -> Iterator[Row]:
    """The header, then every stored rating, of excluded and unfinished participants too."""
    yield tuple(RATING_COLUMNS)
    known = proposals(study)
    for visits in _in_groups(study):
        # Read after the visits: one that counts as finished then has all its ratings.
        ratings = defaultdict(list)
        fields = ("trial__visit", "trial__step", "position", "id", "candidate", "value")
        for visit_id, *rating in (
            _ratings().filter(trial__visit__in=visits).values_list(*fields, "trial__seconds")
        ):
            ratings[visit_id].append(rating)
        for visit in visits:
            name, trials = pseudonym(study, visit.number), _trial_numbers(visit)
            person = _outcome(study, visit)
            for step, position, id, candidate, value, seconds in sorted(ratings[visit.id]):
                _, sharing = known[candidate]
                screen = (position, len(sharing) > 1, round(seconds, 2))
                for proposal in sharing:
                    yield id, name, trials[step], *proposal[:4], value, *screen, *person


def participant_rows(study: Study) -> Iterator[Row]:
    """The header, then each participant with their answers to the study's questions."""
    asked = [] if study.is_draft else list(launched_script(study.id).questions)
    yield *PARTICIPANT_COLUMNS, *asked
    for visits in _in_groups(study):
        trials = defaultdict(list)
        for trial in Trial.objects.filter(visit__in=visits).order_by("step"):
            trials[trial.visit_id].append(trial)
        closing = Answer.objects.filter(trial__visit__in=visits, asked__in=asked)
        said = {
            (id, key): text
            for id, key, text in closing.values_list("trial__visit", "asked", "text")
        }
        for visit in visits:
            own = trials[visit.id]
            losses = [trial.focus_losses for trial in own if trial.focus_losses is not None]
            yield (
                pseudonym(study, visit.number),
                visit.consented_at.isoformat(timespec="seconds"),
                visit.consent_hash,
                len(own),
                round(sum(trial.seconds for trial in own), 1),
                sum(losses) if losses else None,
                flags_text(visit.flags),
                *_outcome(study, visit),
                *(said.get((visit.id, column), "") for column in asked),
            )


def pages_of(visit: Visit) -> list[tuple[str, Trial, list[tuple[str, object]]]]:
    """What one participant saw and gave on each page, with no word of systems."""
    script, trials = launched_script(visit.study_id), list(visit.trials.order_by("step"))
    answers, pages = answers_by_step(visit), []
    for trial in trials:
        page = page_of(script, visit.plan[trial.step])
        pages.append((page.title, trial, [page.told(given) for given in answers[trial.step]]))
    return pages


def _in_groups(study: Study) -> Iterator[list[Visit]]:
    last = 0
    while visits := list(study.visits.filter(number__gt=last).order_by("number")[:200]):
        last = visits[-1].number
        yield visits


def _outcome(study: Study, visit: Visit) -> Row:
    reason = visit.exclusion if visit.finished_at else UNFINISHED
    return visit.passed_check, reason, visit.surplus, study.is_simulated


def _trial_numbers(visit: Visit) -> dict[int, int]:
    steps = [step for step, (kind, *_) in enumerate(visit.plan) if kind == ItemPage.kind]
    return {step: number for number, step in enumerate(steps, 1)}
