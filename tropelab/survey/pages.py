"""What a participant's pages show."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.templatetags.static import static
from jinja2 import Environment, PackageLoader

from tropelab.survey.forms import Field, blank_fields
from tropelab.survey.recruiters import Handoff
from tropelab.survey.script import Kind, Script, Step, markdown
from tropelab.survey.wording import filled

SHORT_TEXT = 60
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'"
    ),
    "X-Robots-Tag": "noindex",
}
# Jinja renders these pages several times as fast as Django's engine, which a crowd notices.
TEMPLATES = Environment(
    loader=PackageLoader(__package__, "jinja2"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
)
TEMPLATES.globals["static"] = cache(static)


def render(template: str, status: int = 200, **context: Any) -> HttpResponse:
    body = TEMPLATES.get_template(f"survey/{template}.html").render(context)
    return HttpResponse(body, status=status, headers=HEADERS)


def unknown() -> HttpResponse:
    return render("unknown", 404, language="en")


@dataclass(frozen=True)
class Pages:
    script: Script
    is_preview: bool = False

    def consent(self, nonce: str = "", notice: str = "") -> HttpResponse:
        """With a notice, the text can be read but not agreed to."""
        return self._render("consent", nonce=nonce, notice=notice)

    def message(self, name: str, status: int = 200, handoff: Handoff | None = None) -> HttpResponse:
        return self._render("message", status, message=self._words(name), **self._way_back(handoff))

    def done(self, handoff: Handoff) -> HttpResponse:
        return self._render("done", **self._way_back(handoff))

    def step(
        self, plan: list, number: int, rejected: list[Field] | None = None, notice: str = ""
    ) -> HttpResponse:
        """Page `number` of a plan. `rejected` fields are shown again, with their problems."""
        step, words = Step(*plan[number]), self.script.design.wording
        if step.kind == Kind.INSTRUCTIONS:
            return self._render("instructions", step=number, notice=notice, button=words.start)
        fields = rejected or blank_fields(self.script, step)
        context = {
            "step": number,
            "steps": len(plan),
            "notice": notice,
            "fields": fields,
            "problems": [field for field in fields if field.problem],
            "progress": filled(words.progress, page=number, pages=len(plan) - 1),
            "button": words.finish if number + 1 == len(plan) else words.next,
        }
        status = 400 if rejected else 200
        if step.kind == Kind.QUESTIONS:
            return self._render("questions", status, **context)
        item = self.script.stimulus(step).text
        is_long = max(len(item), *(len(field.text) for field in fields)) > SHORT_TEXT
        if step.kind == Kind.PRACTICE:
            explanation = self.script.design.practice[step.subject].explanation
            context |= {"is_practice": True, "explanation": rejected and markdown(explanation)}
        return self._render("rate", status, item=item, is_long=is_long, **context)

    def _words(self, name: str) -> str:
        design = self.script.design
        return filled(getattr(design.wording, name), recruiter=design.recruiter.label)

    def _way_back(self, handoff: Handoff | None) -> dict[str, Any]:
        return {"handoff": handoff or Handoff(), "hand_back": self._words("hand_back")}

    def _render(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        design = self.script.design
        return render(
            template,
            status,
            title=design.title,
            language=design.language,
            is_rtl=design.language.lower().partition("-")[0] in settings.LANGUAGES_BIDI,
            words=design.wording,
            html=self.script.html,
            is_preview=self.is_preview,
            **context,
        )
