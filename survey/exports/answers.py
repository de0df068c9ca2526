"""Every stored answer about an item, of excluded and unfinished participants too."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from survey.exports.materials import Materials
from survey.exports.participants import OUTCOME, in_groups, outcome_cells, pseudonym
from survey.models import Answer, Study, Trial
from survey.pages.judging import ItemPage
from survey.pages.script import launched_script
from survey.pages.types import Given
from survey.responses.base import About
from tropelab.tables.ratings.choices import TIE
from tropelab.tables.ratings.codebook import RATING_COLUMNS
from tropelab.tables.write import Row

CHOICE_COLUMNS = (
    *("participant", "item", "first", "second", "choice", "criterion", "trial"),
    *("first_candidate", "second_candidate", "first_position", "second_position"),
    *("first_rank", "second_rank", "identical", "seconds", *OUTCOME),
)
TEXT_COLUMNS = ("participant", "item", "criterion", "text", "trial", "shown", "seconds", *OUTCOME)


class Answered(NamedTuple):
    """One item's page of one participant. A tie that was never shown has no trial."""

    participant: str
    trial: int | None
    page: ItemPage
    seconds: float | None
    answers: dict[int, Given]  # By ID.
    outcome: Row

    @property
    def exclusion(self) -> object:
        return self.outcome[OUTCOME.index("exclusion_reason")]


def answered_pages(study: Study) -> Iterator[Answered]:
    for visits in in_groups(study):
        script = launched_script(study.id)
        # Read after the visits, and only as far as those had come, so that the two agree.
        trials = Trial.objects.filter(visit__in=visits).values_list("visit", "step", "seconds")
        seconds = {(visit, step): round(time, 2) for visit, step, time in trials}
        stored = Answer.objects.filter(trial__visit__in=visits).order_by("id")
        answers: dict[tuple, dict[int, Given]] = defaultdict(dict)
        for visit_id, step, id, *given in stored.values_list(
            "trial__visit", "trial__step", "id", *Given._fields
        ):
            answers[visit_id, step][id] = Given(*given)
        for visit in visits:
            name, outcome = pseudonym(study, visit.number), outcome_cells(study, visit)
            done = enumerate(visit.plan[: visit.step])
            items = [(step, page) for step, page in done if page[0] == ItemPage.kind]
            for trial, (step, page) in enumerate(items, 1):
                if answers[key := (visit.id, step)]:  # Unless they were erased meanwhile.
                    item = ItemPage(script, *page[1:])
                    yield Answered(name, trial, item, seconds[key], answers[key], outcome)
            for page in visit.ties if visit.finished_at else ():
                yield Answered(name, None, ItemPage(script, *page[1:]), None, {}, outcome)


def rating_rows(study: Study, with_others: bool = True) -> Iterator[Row]:
    """`with_others` adds the other columns of items and candidates."""
    known, names = Materials(study), _names(study, About.EACH)
    yield known.header(list(RATING_COLUMNS)) if with_others else list(RATING_COLUMNS)
    for participant, trial, page, seconds, answers, outcome in answered_pages(study):
        sharing = defaultdict(list)
        for id in page.proposed:
            sharing[known.candidates[id].text].append(id)
        for id, (criterion, position, _, value, _) in answers.items():
            if criterion not in names:
                continue
            same = sharing[page.text_at(position)]
            for candidate in same:
                _, system, rank, text, *_ = known.candidates[candidate]
                yield (
                    *(id, participant, trial, page.stimulus.text),
                    *(system, rank, text, value, position),
                    *(len(same) > 1, seconds, *outcome, criterion),
                    *(known.cells(page.subject, candidate) if with_others else ()),
                )


def choice_rows(study: Study) -> Iterator[Row]:
    """A row for each two systems on a page about which its answer says something."""
    known, criteria = Materials(study), study.design.asking(About.ALL)
    yield known.header(CHOICE_COLUMNS, ("first_", "second_"))
    for participant, trial, page, seconds, answers, outcome in answered_pages(study):
        places = {page.text_at(place): place for place in range(1, len(page.shown) + 1)}
        shown = sorted(page.proposed, key=lambda id: places[known.candidates[id].text])
        ranks = {(given.asked, given.position): given.value for given in answers.values()}
        for criterion in criteria:
            for ids in combinations(shown, 2):
                first, second = (known.candidates[id] for id in ids)
                positions = places[first.text], places[second.text]
                one, other = (ranks.get((criterion.name, place)) or 1 for place in positions)
                is_identical = first.text == second.text
                if one == other and not (is_identical or criterion.has_ties):
                    continue
                choice = TIE if one == other else (first if one < other else second).system
                yield (
                    *(participant, page.stimulus.text, first.system, second.system, choice),
                    *(criterion.name, trial, first.text, second.text),
                    *(*positions, one, other, is_identical, seconds),
                    *(*outcome, *known.cells(page.subject, *ids)),
                )


def text_rows(study: Study) -> Iterator[Row]:
    known, names = Materials(study), _names(study, About.ITEM)
    yield known.header(TEXT_COLUMNS, ())
    for participant, trial, page, seconds, answers, outcome in answered_pages(study):
        shown = "; ".join(sorted({known.candidates[id].system for id in page.proposed}))
        for given in answers.values():
            if given.asked in names:
                yield (
                    *(participant, page.stimulus.text, given.asked, given.text),
                    *(trial, shown, seconds),
                    *(*outcome, *known.cells(page.subject)),
                )


def _names(study: Study, about: About) -> set[str]:
    return {criterion.name for criterion in study.design.asking(about)}
