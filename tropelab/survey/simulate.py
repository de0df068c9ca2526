"""Simulated participants. They take a copy of the study, through the same code as real ones."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from random import Random

from django.db import transaction
from tqdm import tqdm

from tropelab.errors import UserError
from tropelab.survey.answers import Page, submit
from tropelab.survey.assignment import TurnedAway, arrive, release
from tropelab.survey.design import SCALE
from tropelab.survey.exports import proposals
from tropelab.survey.launch import launch
from tropelab.survey.models import Study, Visit
from tropelab.survey.recruiters import Arrival
from tropelab.survey.script import Kind, Step, launched_script
from tropelab.survey.studies import copy_study, default_cap, locked
from tropelab.survey.studyfile import SIMULATED
from tropelab.tables.ratings import choose_reference

# Standard deviations, in slider points before clipping to the scale.
ITEM_SD, CANDIDATE_SD, PERSON_SD, PREFERENCE_SD, NOISE_SD = 12, 22, 12, 4, 30


@dataclass(frozen=True)
class Simulation:
    effect: float = 0  # What every system gains over the reference.
    failing: float = 0.2  # The share who fail the checks.
    dropping: float = 0.1  # The share who leave before the end.
    seed: int = 1


def simulate(original: Study, simulation: Simulation, participants: int | None = None) -> Study:
    """Fills the study's simulated copy, in place of any earlier one."""
    if original.is_simulated:
        raise UserError(f"{original} is itself simulated; name {original.rehearses}")
    if not (0 <= simulation.failing <= 0.9 and 0 <= simulation.dropping <= 0.9):
        raise UserError("the shares who fail and who drop out must be between 0 and 0.9")
    if not -100 <= simulation.effect <= 100:
        raise UserError("the effect must be between -100 and 100")
    size = {"participants": participants, "max_completions": default_cap(participants or 0)}
    with transaction.atomic():
        Study.objects.filter(rehearses=original).delete()
        study = copy_study(
            original,
            original.slug + SIMULATED,
            rehearses=original,
            design_data=original.design_data | {"recruiter": {"name": "open"}, "bar": []},
            simulation=asdict(simulation),
            **(size if participants else {}),
        )
        launch(study)
    crowd = Crowd(study, simulation)
    with tqdm(desc="Simulating", total=study.participants, unit=" usable", disable=None) as bar:
        while visit := crowd.next_visit():
            bar.update(visit.place == Visit.Place.USED)
    Study.objects.filter(id=study.id).update(status=Study.Status.CLOSED)
    study.refresh_from_db()
    return study


class Crowd:
    def __init__(self, study: Study, simulation: Simulation) -> None:
        self.script, self.simulation = launched_script(study.id), simulation
        self.random = random = Random(simulation.seed)
        names = list(study.systems.values_list("name", flat=True))
        self.reference = choose_reference(names, self.script.design.reference)
        self.systems = {id: [p.system for p in same] for id, (_, same) in proposals(study).items()}
        self.quality: dict[int, float] = {}
        for stimulus in self.script.items.values():
            level = random.gauss(50, ITEM_SD)
            self.quality |= {id: random.gauss(level, CANDIDATE_SD) for id in stimulus.sliders}

    @transaction.atomic
    def next_visit(self) -> Visit | None:
        random = self.random
        try:
            visit = arrive(self.script.study_id, Arrival(f"{random.getrandbits(128):x}"), random)
        except TurnedAway:
            return None
        fails = random.random() < self.simulation.failing
        stays = random.random() >= self.simulation.dropping
        level = random.gauss(0, PERSON_SD)
        liking = defaultdict(lambda: random.gauss(level + self.simulation.effect, PREFERENCE_SD))
        liking[self.reference] = random.gauss(level, PREFERENCE_SD)
        for stored in visit.plan[: None if stays else random.randrange(len(visit.plan))]:
            submit(visit, self._page(Step(*stored), fails, liking))
        if not stays:  # As if the hold had run out.
            with locked(visit.study_id) as study:
                release(study, [visit])
        return visit

    def _page(self, step: Step, fails: bool, liking: dict[str, float]) -> Page:
        """The time on it is made up too, so that a rule against speeding excludes nobody."""
        rules, choose = self.script.design.exclusions, self.random.choice
        seconds = (len(step.sliders) + 1) * rules.seconds_per_rating * self.random.uniform(2, 6)
        page = Page(focus_losses=0, seconds=seconds)
        if step.kind == Kind.ITEM:
            page.values = [self._rating(candidate, liking) for candidate in step.sliders]
        elif step.kind == Kind.QUESTIONS:
            for column, asked in self.script.questions.items():
                page.answers[column] = choose(asked.accept or asked.choices or [""])
        elif step.sliders:
            example, wrong = self.script.example(step), fails and step.kind == Kind.CHECK
            for text in (example.candidates[place] for place in step.sliders):
                page.values.append(
                    choose([v for v in SCALE if example.accepts(text, v) != wrong] or SCALE)
                )
        return page

    def _rating(self, candidate: int, liking: dict[str, float]) -> int:
        systems = self.systems[candidate]
        mean = self.quality[candidate] + sum(liking[system] for system in systems) / len(systems)
        return min(max(round(self.random.gauss(mean, NOISE_SD)), SCALE[0]), SCALE[-1])
