from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from tropelab.site.management import base
lazy from tropelab.charts import render
lazy from tropelab.systems.metaphor.illustration.pictures import PICTURES
lazy from tropelab.tables.write import replacing


class Command(base.Command):
    help = "Draw the 2019 paper's Figures 1, 2 and 4 for a two-dimensional example."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--out", type=Path, default=Path("figures"), metavar="DIR", help="default: figures")
        add("--format", choices=["svg", "pdf", "png"], default="svg", help="default: svg")

    def handle(self, *, out: Path, format: str, **options: Any) -> None:
        for name, draw in PICTURES.items():
            with replacing(out / f"{name}.{format}") as file:
                file.write(render(draw(), format))
            self.say(str(out / f"{name}.{format}"))
