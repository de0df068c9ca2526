"""Reads a page's form: what was entered, and what is wrong with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tropelab.survey.answers import Page
from tropelab.survey.design import SCALE, Question
from tropelab.survey.script import Kind, Script, Step
from tropelab.survey.wording import filled

VALUES = {str(value): value for value in SCALE}
LONGEST_ANSWER = 5000
MOST_FOCUS_LOSSES = 9999

Posted = Mapping[str, Any]


@dataclass
class Field:
    """Named by its place on the screen, which says nothing about the system behind it."""

    name: str
    text: str
    entered: str = ""
    problem: str = ""
    question: Question | None = None
    # With a problem these are what would put it right, so that the browser can tell when it is.
    accepted: tuple[int, int] = (SCALE[0], SCALE[-1])
    longest: int | None = None


def blank_fields(script: Script, step: Step) -> list[Field]:
    if step.kind == Kind.QUESTIONS:
        asked = enumerate(script.questions.values(), 1)
        return [Field(f"q{place}", question.text, question=question) for place, question in asked]
    texts = script.stimulus(step).sliders if step.sliders else {}
    return [Field(f"r{place}", texts[key]) for place, key in enumerate(step.sliders, 1)]


def read_form(script: Script, step: Step, posted: Posted) -> tuple[Page | None, list[Field]]:
    """The page to store, or None if a field has a problem."""
    fields, page = blank_fields(script, step), Page(scripted=posted.get("scripted") == "1")
    if (losses := posted.get("away", "")[:9]).isdecimal():
        page.focus_losses = min(int(losses), MOST_FOCUS_LOSSES)
    for field in fields:
        field.entered = posted.get(field.name, "").replace("\0", "").replace("\r\n", "\n").strip()
    if step.kind == Kind.QUESTIONS:
        for field, (column, question) in zip(fields, script.questions.items(), strict=True):
            page.answers[column] = _answer(script, question, field)
    else:
        page.values = [_rating(script, step, field) for field in fields]
    return None if any(field.problem for field in fields) else page, fields


def _rating(script: Script, step: Step, field: Field) -> int:
    words = script.design.wording
    value = VALUES.get(field.entered.lstrip("0") or field.entered[:1])
    if value is None:
        field.entered, field.problem = field.entered[:20], words.rating_needed
    elif step.kind == Kind.PRACTICE and not script.example(step).accepts(field.text, value):
        low, high = field.accepted = script.example(step).accept[field.text]
        field.problem = filled(words.out_of_range, low=low, high=high)
    return value or 0


def _answer(script: Script, question: Question, field: Field) -> str:
    choices = {str(place): choice for place, choice in enumerate(question.choices)}
    answer = choices.get(field.entered, "") if choices else field.entered
    if question.required and not answer:
        field.problem = script.design.wording.answer_needed
    elif not choices and len(answer) > LONGEST_ANSWER:
        field.longest = LONGEST_ANSWER
        field.problem = filled(script.design.wording.too_long, most=LONGEST_ANSWER)
    return answer
