import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.management import base, ratings
from tropelab.tables.write import replacing

PASSED_ON = (
    *("difference", "items", "participants", "candidates", "items_per_participant"),
    *("comparisons", "target", "excluded", "reward"),
)


class Command(base.Command):
    help = "Say how many items and participants a study needs, from a pilot or the 2019 study."

    def add_arguments(self, parser: CommandParser) -> None:
        ratings.add_arguments(parser)
        add = parser.add_argument
        count: dict[str, Any] = {"type": base.positive, "metavar": "N"}
        add(
            "--difference",
            type=float,
            help="to detect, in rating points; default: a tenth of the scale",
        )
        add("--items", nargs="+", help="the grid's rows", **count)
        add("--participants", nargs="+", help="the grid's columns: usable ones", **count)
        add("--candidates", help="for each system; default: as in the pilot", **count)
        add("--items-per-participant", help="default: 12", **count)
        add("--comparisons", help="pairs of systems; default: 1", **count)
        add("--target", type=float, help="the power wanted; default: 0.8")
        add("--excluded", type=float, help="the share paid but not used; default: as in the pilot")
        add("--reward", type=float, help="what one participant costs, with fees; default: 1.20")
        add(
            "--out", type=Path, metavar="FILE", help="the plot: svg, pdf or png; default: power.svg"
        )
        add("--json", action="store_true", help="print JSON, and plot only with --out")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        from tropelab.analysis.planning import plan
        from tropelab.analysis.stats.power import STUDY_OF_2019

        path = out or Path("power.svg")
        if (kind := path.suffix[1:].lower()) not in ("svg", "pdf", "png"):
            raise UserError("--out must end in .svg, .pdf or .png")
        ratings.refuse_stray_options(options)
        pilot = STUDY_OF_2019
        if options["study"] or options["ratings"]:
            from tropelab.analysis.pilot import pilot_of

            pilot = pilot_of(ratings.dataset(options))
        result = plan(pilot, **{key: options[key] for key in PASSED_ON if options[key] is not None})
        if options["json"]:
            self.say_json(asdict(result))
        else:
            spread = result.spread
            self.say(
                f"Power to find a difference of {result.question.difference:g} points, "
                f"by usable participants, given {result.source}",
                f"(SD of the difference: {spread.item:.1f} between items, "
                f"{spread.participant:.1f} between people; residual SD {spread.residual:.1f})",
                "",
            )
            self.say_table(result.table(), text_columns=0)
            self.say("", *(textwrap.fill(advice, 100) for advice in result.advice()))
        if out or not options["json"]:
            from tropelab.analysis.power_figure import power_figure
            from tropelab.charts import render

            with replacing(path) as file:
                file.write(render(power_figure(result), kind))
            self.remark(f"Plot: {path}")
