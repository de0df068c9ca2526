"""A study as a participant would meet it, and on paper. Neither stores anything."""

import secrets
from collections import defaultdict
from dataclasses import replace
from random import Random

from django.core.signing import Signer
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from tropelab.survey.exclusions import stated_rules
from tropelab.survey.forms import read_form
from tropelab.survey.launch import review_study
from tropelab.survey.models import Candidate, Study
from tropelab.survey.pages import Pages, unknown
from tropelab.survey.recruiters import Arrival, Handoff
from tropelab.survey.script import Script, Step, launched_script, markdown
from tropelab.survey.wording import filled

LAST_PAGE = "Here a participant is also told that their answers are stored, and how to be paid."


def preview_path(study: Study) -> str:
    return reverse("preview", args=[study.slug, _key(study)])


def _key(study: Study) -> str:
    return Signer(salt="preview").signature(f"{study.id}:{study.created_at.timestamp()}")


def _script(study: Study) -> Script:
    if not study.is_draft:
        return launched_script(study.id)
    return Script.of(study, {item.id for item in review_study(study).left_out})


def preview(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    study = Study.objects.filter(slug=slug).first()
    if study is None or not constant_time_compare(key, _key(study)):
        return unknown()
    script = _script(study)
    pages = Pages(script, is_preview=True, remark="" if script.items else _why_no_items(study))
    if request.POST.get("consent") == "no":
        return pages.message(
            "declined", handoff=Handoff(script.design.recruiter.declining().advice)
        )
    if request.POST.get("consent") == "yes":
        return HttpResponseRedirect(f"?person={secrets.token_hex(4)}", status=303)
    if "person" not in request.GET:
        return pages.consent()

    random = Random(request.GET["person"])  # The same link gives the same pages.
    count = min(script.design.items_per_participant, len(script.items))
    plan = script.plan(random.sample(sorted(script.items), count), random)
    number = {str(n): n for n in range(len(plan))}.get(request.POST.get("step", ""))
    if number is None:
        return pages.step(plan, 0)
    page, fields = read_form(script, Step(*plan[number]), request.POST)
    if page is None:
        return pages.step(plan, number, rejected=fields)
    if number + 1 < len(plan):
        return pages.step(plan, number + 1)
    last = replace(pages, remark=f"{pages.remark} {LAST_PAGE}".strip())
    return last.done(Handoff(code="PREVIEW"))


def _why_no_items(study: Study) -> str:
    if not study.items.exists():
        return "It has no items, because the study has none yet."
    if not Candidate.objects.filter(item__study=study).exists():
        return "It has no items, because none has candidates yet. Generate or upload them."
    return "It has no items, because each one is dropped, left out or still without candidates."


def printed(study: Study) -> str:
    """One HTML file with everything that any participant may see, and the rules."""
    script = _script(study)
    design = script.design
    # The advice does not depend on who is asking.
    anyone = Arrival("", defaultdict(str))
    advice = getattr(design.wording, design.recruiter.handoff(anyone, "").advice)
    context = {
        "study": study,
        "design": design,
        "words": design.wording,
        "html": script.html,
        "advice": filled(advice, recruiter=design.recruiter.label),
        "consent_hash": script.consent_hash,
        "rules": stated_rules(script),
        "practice": [
            (each, each.accept.items(), markdown(each.explanation)) for each in design.practice
        ],
        "checks": [(each, each.accept.items(), "") for each in design.checks],
        "questions": script.questions.values(),
        "items": [(item.text, sorted(item.sliders.values())) for item in script.items.values()],
    }
    return render_to_string("survey/printed.html", context)
