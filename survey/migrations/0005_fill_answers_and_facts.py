"""Moves what was stored in other shapes into the columns that 0004 added."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import migrations

COUNTS = r" with (?P<usable>\d+) of (?P<wanted>\d+) usable participants"
DECISION = r" (?P<pseudonym>\w+): (?P<reason>.*)"
SENTENCES = {
    **{kind: kind.capitalize() + COUNTS for kind in ("paused", "resumed", "closed", "reopened")},
    **{kind: kind.capitalize() + DECISION for kind in ("excluded", "restored")},
    "enlarged": r"Enlarged from (?P<before>\d+) to (?P<after>\d+) participants",
    "capped": r"Cap on completions set to (?P<cap>\d+)",
    "erased": r"Erased one participant's data on request",
}


def fill_answers(apps: Any, schema_editor: Any) -> None:
    answer = apps.get_model("survey", "Answer")
    for study in apps.get_model("survey", "Study").objects.all():
        rows = (answer(**fields) for fields in _answers(apps, study))
        while batch := list(islice(rows, 500)):
            answer.objects.bulk_create(batch)


def _answers(apps: Any, study: Any) -> Iterator[dict]:
    """Checks and practice were stored by candidate, questions by column, and a comment apart."""
    design = study.design_data
    examples = {"check": design["checks"], "practice": design["practice"]}
    columns = [*(f"answer_{question['name']}" for question in design["questions"]), "comment"]
    trials = apps.get_model("survey", "Trial").objects.filter(visit__study=study)
    wanted = trials.exclude(given__isnull=True, visit__comment="").order_by("id")
    for id, step, given, plan, comment in wanted.values_list(
        "id", "step", "given", "visit__plan", "visit__comment"
    ).iterator():
        kind, subject, shown = plan[step]
        if kind in examples:
            texts = sorted(examples[kind][subject]["accept"])
            for position, place in enumerate(shown, 1):
                yield {"trial_id": id, "position": position, "value": given[texts[place]]}
        elif kind == "questions":
            typed = {**(given or {}), "comment": comment}
            for position, column in enumerate(columns, 1):
                if text := typed.get(column):
                    yield {"trial_id": id, "asked": column, "position": position, "text": text}


def fill_flags(apps: Any, schema_editor: Any) -> None:
    visits = apps.get_model("survey", "Visit").objects.exclude(joined_flags="")
    for joined in set(visits.values_list("joined_flags", flat=True)):
        visits.filter(joined_flags=joined).update(flags=joined.split("; "))


def fill_events(apps: Any, schema_editor: Any) -> None:
    for event in apps.get_model("survey", "Event").objects.all():
        for kind, sentence in SENTENCES.items():
            if found := re.fullmatch(sentence, event.text, re.DOTALL):
                event.kind, event.facts = kind, found.groupdict()
        if not event.kind:
            raise ValueError(f"event {event.id} is not one that Tropelab wrote: {event.text}")
        for key in event.facts.keys() - {"pseudonym", "reason"}:
            event.facts[key] = int(event.facts[key])
        if "reason" in event.facts:
            event.facts["reason"] = _with_pseudonyms(event.study, event.facts["reason"])
        event.save(update_fields=["kind", "facts"])


def _with_pseudonyms(study: Any, reason: str) -> str:
    """Reasons were stored as they were typed, with any recruiter's ID or completion code."""
    names = {}
    for identity, code, number in study.visits.values_list("identity", "code", "number"):
        names[identity] = names[code] = f"{'simulated' if study.rehearses_id else 'p'}{number:04}"
    return re.sub(r"[A-Za-z0-9_-]{5,}", lambda found: names.get(found[0], found[0]), reason)


def rename_permissions(apps: Any, schema_editor: Any) -> None:
    """Whoever could read the ratings under Records can read the answers."""
    permissions = apps.get_model("auth", "Permission").objects.filter(
        content_type__app_label="survey"
    )
    for act in ("add", "change", "delete", "view"):
        permissions.filter(codename=f"{act}_rating").update(
            codename=f"{act}_answer", name=f"Can {act} answer"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("survey", "0004_answers_and_facts"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.RunPython(step)
        for step in (fill_answers, fill_flags, fill_events, rename_permissions)
    ]
