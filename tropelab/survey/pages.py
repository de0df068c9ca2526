"""What a participant's pages show, and how their forms are read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string

from tropelab.survey.design import SCALE
from tropelab.survey.script import Kind, Script, Step

VALUES = {str(value): value for value in SCALE}
SHORT_TEXT = 60
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'"
    ),
    "X-Robots-Tag": "noindex",
}


@dataclass(frozen=True)
class Slider:
    """Named by its place on the screen, which says nothing about the system behind it."""

    name: str
    text: str
    typed: str

    @property
    def value(self) -> int | None:
        return VALUES.get(self.typed.lstrip("0") or self.typed[:1])


def sliders(script: Script, step: Step, form: Mapping[str, Any]) -> list[Slider]:
    texts = script.stimulus(step).sliders if step.sliders else {}
    return [
        Slider(f"r{position}", texts[key], form.get(f"r{position}", "").strip()[:20])
        for position, key in enumerate(step.sliders, 1)
    ]


def page(template: str, script: Script | None, status: int = 200, **context: Any) -> HttpResponse:
    if script:
        context |= {"design": script.design, "words": script.design.wording, "html": script.html}
    body = render_to_string(f"survey/{template}.html", context)
    return HttpResponse(body, status=status, headers=HEADERS)


def message_page(script: Script, message: str, status: int = 200) -> HttpResponse:
    return page("message", script, status, message=getattr(script.design.wording, message))


def step_page(
    script: Script,
    plan: list,
    number: int,
    rejected: Mapping[str, Any] | None = None,
    notice: str = "",
) -> HttpResponse:
    """Page `number` of a plan. A `rejected` form is shown again, with its problems marked."""
    step, words = Step(*plan[number]), script.design.wording
    context: dict[str, Any] = {"step": number, "steps": len(plan), "notice": notice}
    if step.kind == Kind.INSTRUCTIONS:
        return page("instructions", script, **context)
    shown = sliders(script, step, rejected or {})
    item = script.stimulus(step).text
    progress = words.progress.replace("{page}", str(number)).replace("{pages}", str(len(plan) - 1))
    return page(
        "rate",
        script,
        400 if rejected else 200,
        item=item,
        is_long=len(item) > SHORT_TEXT or any(len(s.text) > SHORT_TEXT for s in shown),
        sliders=shown,
        problems=[slider for slider in shown if rejected and slider.value is None],
        progress=progress,
        button=words.finish if number + 1 == len(plan) else words.next,
        **context,
    )
