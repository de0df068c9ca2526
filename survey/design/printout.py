"""A study on paper, for an ethics board."""

from collections import defaultdict

from django.template.loader import render_to_string

from survey.design.wording import filled
from survey.models import Study
from survey.recruiting.platforms import Arrival
from survey.taking.exclusions import stated_rules
from survey.taking.preview import script_of
from survey.taking.script import markdown


def printed(study: Study) -> str:
    """One HTML file with everything that any participant may see, and the rules."""
    script = script_of(study)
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
        "rules": stated_rules(design),
        "practice": [
            (each, each.accept.items(), markdown(each.explanation)) for each in design.practice
        ],
        "checks": [(each, each.accept.items(), "") for each in design.checks],
        "questions": script.questions.values(),
        "items": [(item.text, sorted(item.candidates.values())) for item in script.items.values()],
    }
    return render_to_string("survey/printed.html", context)
