import os
from contextlib import chdir
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import CommandParser

from survey.models import Study
from tropelab import home
from tropelab.examples import EXAMPLES
from tropelab.site.management import base
lazy from dashboard.accounts import demo_login
lazy from modelruns.generate import generate
lazy from modelruns.studyfiles import load_study
lazy from survey.design.launch import launch
lazy from survey.simulating.crowd import Simulation, simulate
lazy from survey.studies import unretired_slug
lazy from tropelab.site.database import ensure_database

EXAMPLE = EXAMPLES / "metaphors" / "study.toml"
SLUG = "tropelab-demo"
PLANTED_EFFECT = 15
STRONGER = [
    "The demo's systems are the 2019 paper's. A 3.4 GB download adds two stronger ones. Try",
    '  tropelab interpret "thin alibi" --model consensus',
    '  tropelab interpret "thin alibi" --model chat --adjectives',
    'and tick them on a draft\'s Items tab, or write model = "consensus" under [systems.NAME].',
]


class Command(base.Command):
    help = "Run the example study from start to report, then serve it."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--no-serve", action="store_true", help="stop after the report")
        add("--port", type=int, default=8000, help="default: 8000")
        add("--vectors", metavar="SOURCE", help="a GloVe or word2vec text file, in place of GPT-2")

    def handle(self, *, no_serve: bool, port: int, vectors: str | None, **options: Any) -> None:
        ensure_database()
        slug = unretired_slug(SLUG)
        study = Study.objects.filter(slug=slug).first()
        if study and not study.is_draft:
            self.say(f"1. The study {slug} is there already, and stays as it is")
        else:
            self.say(
                f"1. Generating candidates with {vectors or 'GPT-2 (a 550 MB download, once)'}"
            )
            if vectors and os.path.exists(vectors):
                vectors = str(Path(vectors).absolute())
            study = load_study(EXAMPLE, {"vectors": vectors} if vectors else {}, slug=slug)
            generate(study)
            launch(study)

        rehearsal = Study.objects.filter(rehearses=study, status=Study.Status.CLOSED).first()
        self.say("2. Simulated participants " + ("have taken" if rehearsal else "take") + " a copy")
        rehearsal = rehearsal or simulate(study, Simulation(effect=PLANTED_EFFECT))

        self.say("3. Analysing their ratings", "")
        with chdir(home.folder()):
            call_command("analyze", rehearsal.slug)
        self.say("", f"Dashboard login: {demo_login(study)}")
        self.say("", *STRONGER, "")
        if not no_serve:
            call_command("serve", port=port)
