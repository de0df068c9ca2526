"""The types of page that a visit has. Each says what it shows, reads, and makes of its answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, NamedTuple, Protocol

from survey.design.spec import Example, Question
from survey.design.wording import filled
from survey.models import Exclusion
from survey.responses.base import Criterion, Field, Problem
from survey.taking.script import Script, Stimulus, markdown
from survey.taking.texts import is_long

LONGEST_ANSWER = 5000


class Given(NamedTuple):
    """An answer on its way into the table of that name, or out of it."""

    asked: str
    position: int
    candidate_id: int | None = None
    value: int | None = None
    text: str = ""


class Person(Protocol):
    """A simulated participant."""

    random: Random
    is_careful: bool

    def liking(self, candidate: int) -> float: ...


@dataclass(frozen=True)
class Page:
    """A visit's plan stores each page as its `kind`, its `subject` and what is `shown`."""

    kind: ClassVar[str]
    template: ClassVar[str]

    script: Script
    subject: int = 0  # An item's ID, or an example's place in the design.
    shown: Sequence[int] = ()  # From the top: candidates' IDs, or their places in the example.

    def stored(self) -> list:
        return [self.kind, self.subject, list(self.shown)]

    @property
    def title(self) -> str:
        """For the researcher."""
        return f"({self.kind})"

    def fields(self) -> list[Field]:
        return []

    def context(self, fields: list[Field]) -> dict[str, Any]:
        """What its template needs, beside the fields and the study's wording."""
        return {}

    def read(self, position: int, field: Field) -> list[Given]:
        """What was entered in one field. Raises Problem if that is no answer."""
        raise NotImplementedError

    def simulated(self, person: Person) -> list[Given]:
        return []

    def exclusion(self, answers: Iterable[Given]) -> Exclusion | None:
        """What these answers would exclude their participant for."""
        return None

    def told(self, answer: Given) -> tuple[str, object]:
        """What was asked and what was given, with no word of systems."""
        raise NotImplementedError


class Instructions(Page):
    kind = template = "instructions"

    def context(self, fields: list[Field]) -> dict[str, Any]:
        return {"button": self.script.design.wording.start}


class Judging(Page):
    """An item with its candidates, and the study's question about each."""

    template = "rate"

    @property
    def stimulus(self) -> Stimulus:
        raise NotImplementedError

    @property
    def criterion(self) -> Criterion:
        return self.script.design.asked[0]

    def fields(self) -> list[Field]:
        texts = self.stimulus.candidates
        return [Field(f"r{position}", texts[key]) for position, key in enumerate(self.shown, 1)]

    def context(self, fields: list[Field]) -> dict[str, Any]:
        texts = [self.stimulus.text, *(field.text for field in fields)]
        return {"item": texts[0], "is_long": any(map(is_long, texts)), "criterion": self.criterion}

    def read(self, position: int, field: Field) -> list[Given]:
        return [self.given(position, self.criterion.read(field, self.script.design.wording))]

    def given(self, position: int, value: int) -> Given:
        return Given(self.criterion.name, position, value=value)

    def text_at(self, position: int) -> str:
        return self.stimulus.candidates[self.shown[position - 1]]

    def told(self, answer: Given) -> tuple[str, object]:
        return self.text_at(answer.position), answer.value


class ItemPage(Judging):
    kind = "item"

    @property
    def stimulus(self) -> Stimulus:
        return self.script.items[self.subject]

    @property
    def title(self) -> str:
        return self.stimulus.text

    def given(self, position: int, value: int) -> Given:
        return Given(self.criterion.name, position, self.shown[position - 1], value)

    def simulated(self, person: Person) -> list[Given]:
        values = (self.criterion.simulated(person.liking(key)) for key in self.shown)
        return [self.given(position, value) for position, value in enumerate(values, 1)]


class ExamplePage(Judging):
    """An item from the design, whose candidates should each be rated within a range."""

    @property
    def example(self) -> Example:
        raise NotImplementedError

    @property
    def stimulus(self) -> Stimulus:
        return Stimulus(self.example.item, dict(enumerate(self.example.candidates)))

    @property
    def title(self) -> str:
        return f"({self.kind}) {self.example.item}"

    def accepts(self, answer: Given) -> bool:
        low, high = self.example.accept[self.text_at(answer.position)]
        return answer.value is not None and low <= answer.value <= high

    def aimed(self, passes: bool, random: Random) -> list[Given]:
        ranges = (self.example.accept[self.stimulus.candidates[key]] for key in self.shown)
        values = (self.criterion.simulated_example(each, passes, random) for each in ranges)
        return [self.given(position, value) for position, value in enumerate(values, 1)]


class PracticePage(ExamplePage):
    """It is shown again, with its explanation, until it is answered as expected."""

    kind = "practice"

    @property
    def example(self) -> Example:
        return self.script.design.practice[self.subject]

    def context(self, fields: list[Field]) -> dict[str, Any]:
        context = super().context(fields) | {"is_practice": True}
        if any(field.problem for field in fields):
            context["explanation"] = markdown(self.script.design.practice[self.subject].explanation)
        return context

    def read(self, position: int, field: Field) -> list[Given]:
        answers = super().read(position, field)
        if not all(map(self.accepts, answers)):
            field.expected = self.example.accept[field.text]
            raise Problem(self.criterion.unexpected(field.expected, self.script.design.wording))
        return answers

    def simulated(self, person: Person) -> list[Given]:
        return self.aimed(True, person.random)


class CheckPage(ExamplePage):
    """It looks like any other page, and gives no sign of being passed or failed."""

    kind = "check"

    @property
    def example(self) -> Example:
        return self.script.design.checks[self.subject]

    def simulated(self, person: Person) -> list[Given]:
        return self.aimed(person.is_careful, person.random)

    def exclusion(self, answers: Iterable[Given]) -> Exclusion | None:
        return None if all(map(self.accepts, answers)) else Exclusion.FAILED_CHECK


class Questions(Page):
    """The closing questions, and the comment box."""

    kind = template = "questions"

    @property
    def asked(self) -> list[tuple[str, Question]]:
        return list(self.script.questions.items())

    def fields(self) -> list[Field]:
        return [Field(f"q{place}", asked.text) for place, (_, asked) in enumerate(self.asked, 1)]

    def context(self, fields: list[Field]) -> dict[str, Any]:
        questions = zip(fields, self.script.questions.values(), strict=True)
        return {"questions": questions, "longest": LONGEST_ANSWER}

    def read(self, position: int, field: Field) -> list[Given]:
        (column, question), words = self.asked[position - 1], self.script.design.wording
        choices = {str(place): choice for place, choice in enumerate(question.choices)}
        text = choices.get(field.entered, "") if choices else field.entered
        if question.required and not text:
            raise Problem(words.answer_needed)
        if not choices and len(text) > LONGEST_ANSWER:
            raise Problem(filled(words.too_long, most=LONGEST_ANSWER))
        return [Given(column, position, text=text)] if text else []

    def simulated(self, person: Person) -> list[Given]:
        return [
            Given(column, position, text=text)
            for position, (column, asked) in enumerate(self.asked, 1)
            if (text := person.random.choice(asked.accept or asked.choices or [""]))
        ]

    def exclusion(self, answers: Iterable[Given]) -> Exclusion | None:
        given = {answer.asked: answer.text for answer in answers}
        fits = (given.get(column) in asked.accept for column, asked in self.asked if asked.accept)
        return None if all(fits) else Exclusion.SCREENED_OUT

    def told(self, answer: Given) -> tuple[str, object]:
        return answer.asked, answer.text


TYPES = {each.kind: each for each in (Instructions, PracticePage, CheckPage, ItemPage, Questions)}


def page_of(script: Script, stored: Sequence) -> Page:
    kind, subject, shown = stored
    return TYPES[kind](script, subject, shown)


def planned_items(plan: Iterable[Sequence]) -> list[int]:
    return [subject for kind, subject, _ in plan if kind == ItemPage.kind]


def new_plan(script: Script, items: list[int], random: Random) -> list[list]:
    """One person's pages, with the items and every page's candidates in random order."""

    def shuffled(kind: type[Judging], subject: int) -> Page:
        keys = list(kind(script, subject).stimulus.candidates)
        return kind(script, subject, random.sample(keys, len(keys)))

    first: list[Page] = [Instructions(script)]
    first += [shuffled(PracticePage, place) for place in range(len(script.design.practice))]
    mixed = [shuffled(ItemPage, item) for item in items]
    for place, check in enumerate(script.design.checks):
        (mixed if check.among_items else first).append(shuffled(CheckPage, place))
    random.shuffle(mixed)
    last = [Questions(script)] if script.questions else []
    return [page.stored() for page in (*first, *mixed, *last)]
