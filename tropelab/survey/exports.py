"""A study's ratings and candidates as long tables. Each column is declared with its meaning."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tropelab.errors import UserError
from tropelab.survey.models import Candidate, Rating, Study, Trial, Visit
from tropelab.survey.script import COMMENT, Kind, Step, launched_script
from tropelab.tables.ratings import UNFINISHED
from tropelab.tables.write import Row

RATING_COLUMNS = {
    "rating_id": "One slider's answer. A shared candidate's rows have the same ID.",
    "participant": "A pseudonym, numbered in order of consent.",
    "trial": "The item's place among this participant's items, from 1.",
    "item": "The text shown.",
    "system": "The system that proposed the candidate.",
    "rank": "The candidate's rank among that system's proposals, from 1.",
    "candidate": "The text rated.",
    "rating": "From 0 to 100.",
    "position": "The slider's place on the screen, from 1 at the top.",
    "shared": "True if several systems proposed this text: one rating, with a row for each.",
    "seconds": "Time on the page.",
    "passed_check": "True if the participant finished and passed every check.",
    "exclusion_reason": "Why the main analysis leaves the participant out; empty if it does not.",
    "surplus": "True if the participant finished when their place was gone. They are analysed.",
    "simulated": "True if no person gave this rating.",
}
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


def with_ratings(study: Study) -> Study:
    """The study itself. Only a draft, which nobody can rate, gives way to its simulated copy."""
    rehearsal = Study.objects.filter(rehearses=study).first()
    if rehearsal is None or Rating.objects.filter(trial__visit__study=study).exists():
        return study
    if not study.is_draft:
        raise UserError(f"{study} has no ratings yet; for the simulated ones, name {rehearsal}")
    if _proposed(study) != _proposed(rehearsal):
        raise UserError(
            f"the candidates of {study} have changed since it was simulated; simulate it again, "
            f"or name {rehearsal} for the earlier ratings"
        )
    return rehearsal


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
        for visit_id, *rating in Rating.objects.filter(trial__visit__in=visits).values_list(
            *fields, "trial__seconds"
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
        for visit in visits:
            own = trials[visit.id]
            losses = [trial.focus_losses for trial in own if trial.focus_losses is not None]
            answers = (own[-1].answers if visit.finished_at else None) or {}
            answers[COMMENT] = visit.comment
            yield (
                pseudonym(study, visit.number),
                visit.consented_at.isoformat(timespec="seconds"),
                visit.consent_hash,
                len(own),
                round(sum(trial.seconds for trial in own), 1),
                sum(losses) if losses else None,
                visit.flags,
                *_outcome(study, visit),
                *(answers.get(column, "") for column in asked),
            )


def pages_of(visit: Visit) -> list[tuple[str, Trial, list[tuple[str, object]]]]:
    """What one participant saw and gave on each page, with no word of systems."""
    script, pages = launched_script(visit.study_id), []
    for trial in visit.trials.order_by("step").prefetch_related("ratings"):
        step, given = Step(*visit.plan[trial.step]), list((trial.answers or {}).items())
        if step.kind == Kind.ITEM:
            ratings = sorted(trial.ratings.all(), key=lambda rating: rating.position)
            given = [(script.stimulus(step).sliders[r.candidate_id], r.value) for r in ratings]
        text = script.stimulus(step).text if step.sliders else ""
        pages.append((text if step.kind == Kind.ITEM else f"({step.kind}) {text}", trial, given))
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
    steps = [step for step, (kind, *_) in enumerate(visit.plan) if kind == Kind.ITEM]
    return {step: number for number, step in enumerate(steps, 1)}
