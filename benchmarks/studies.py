"""Studies of the 2019 experiment's shape, and a quick way to fill one with simulated ratings."""

import random
import sys
from string import ascii_lowercase

from benchmarks.common import process


def criterion(name, response, options=""):
    return f'[[criteria]]\nname = "{name}"\ntext = "{name}?"\nresponse = "{response}"\n{options}\n'


# As in RankME: one of three systems a page, on three 6-point scales.
THREE_CRITERIA = {
    "systems": 3,
    "ranks": 1,
    "tables": "systems_per_page = 1\n"
    + "".join(criterion(name, "scale", "points = 6") for name in ("first", "second", "third")),
}


def write_study(folder, items=109, participants=60, slug="crowd", systems=2, ranks=2, tables=""):
    (folder / "items.txt").write_text("".join(f"phrase {n}\n" for n in range(items)))
    rows = (
        f"phrase {n},{system},word {n}.{system}.{rank}\n"
        for n in range(items)
        for system in ascii_lowercase[:systems]
        for rank in range(1, ranks + 1)
    )
    (folder / "candidates.csv").write_text("item,system,candidate\n" + "".join(rows))
    (folder / "study.toml").write_text(
        f'slug = "{slug}"\ntitle = "Crowd"\nconsent = "Please read this."\nitems = "items.txt"\n'
        f'candidates = "candidates.csv"\nparticipants = {participants}\nchecks = []\n' + tables
    )
    return folder / "study.toml"


def fill(env, people, slug="crowd"):
    """Adds finished participants to the study in `env`'s database; gives how many ratings."""
    return int(process([sys.executable, "-m", __name__, slug, people], env=env)[2])


def _fill(slug, people):
    from django.db import connection, transaction
    from django.utils import timezone

    from survey.models import Answer, Study, Trial, Visit
    from survey.pages.plans import new_plan
    from survey.pages.script import launched_script

    study, dice, now = Study.objects.get(slug=slug), random.Random(0), timezone.now()
    script, times = (
        launched_script(study.id),
        ("consented_at", "expires_at", "seen_at", "finished_at"),
    )
    items, numbers = list(script.items), range(study.arrivals + 1, study.arrivals + people + 1)
    with transaction.atomic():
        for first in range(0, people, 1000):
            visits = Visit.objects.bulk_create(
                Visit(
                    study=study,
                    number=number,
                    **dict.fromkeys(("token", "identity", "code"), f"f{study.id}-{number}"),
                    **dict.fromkeys(times, now),
                    plan=new_plan(script, dict.fromkeys(dice.sample(items, 12), ()), dice)[0],
                    step=13,
                    place="used",
                    passed_check=True,
                )
                for number in numbers[first : first + 1000]
            )
            trials = Trial.objects.bulk_create(
                Trial(visit=visit, step=step, seconds=9) for visit in visits for step in range(13)
            )
            rows = [
                Answer(
                    trial=trial,
                    candidate_id=candidate,
                    position=position,
                    value=dice.randrange(40) + candidate * 7919 % 61,
                )
                for trial in trials
                for position, candidate in enumerate(trial.visit.plan[trial.step][2], 1)
            ]
            Answer.objects.bulk_create(rows, 2000)
        for counter in ("arrivals", "usable", "completions"):
            setattr(study, counter, getattr(study, counter) + people)
        study.save()
    connection.cursor().execute("ANALYZE")
    print(Answer.objects.count())


if __name__ == "__main__":
    import os

    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tropelab.site.settings"
    django.setup()
    _fill(sys.argv[1], int(sys.argv[2]))
