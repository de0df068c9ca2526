import textwrap
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.management import base, ratings
from tropelab.survey.money import money
from tropelab.tables.write import replacing

if TYPE_CHECKING:
    from tropelab.analysis.planning import Blueprint, Plan
    from tropelab.analysis.stats.power import Pilot
    from tropelab.survey.models import Study

ASKED = ("difference", "items", "participants", "target")
FIXED = ("candidates", "items_per_participant", "comparisons", "excluded", "reward", "currency")


class Command(base.Command):
    help = (
        "Say how many items and participants a study needs. Ratings are taken to vary as in "
        "--ratings, else as in the study's own, else as in the 2019 study."
    )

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
        add("--target", type=float, help="the power wanted; default: 0.8")
        add = parser.add_argument_group(
            "the design; by default the study's, else the pilot's"
        ).add_argument
        add("--candidates", help="for each system", **count)
        add("--items-per-participant", **count)
        add("--comparisons", help="pairs of systems", **count)
        add("--excluded", type=float, help="the share paid but not used")
        add("--reward", type=float, help="what one participant costs, with fees; else 1.20")
        add("--currency", type=str.upper, metavar="CODE", help="of the reward, such as GBP")
        add = parser.add_argument
        add(
            "--out", type=Path, metavar="FILE", help="the plot: svg, pdf or png; default: power.svg"
        )
        add("--json", action="store_true", help="print JSON, and plot only with --out")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        from tropelab.analysis.planning import plan

        path = out or Path("power.svg")
        if (kind := path.suffix[1:].lower()) not in ("svg", "pdf", "png"):
            raise UserError("--out must end in .svg, .pdf or .png")
        ratings.refuse_stray_options(options)
        pilot, blueprint = _basis(options)
        given = {key: value for key, value in options.items() if value is not None}
        if "excluded" in given:
            blueprint = replace(blueprint, why_excluded="")
        blueprint = replace(blueprint, **{key: given[key] for key in FIXED if key in given})
        result = plan(pilot, blueprint, **{key: given[key] for key in ASKED if key in given})
        if options["json"]:
            self.say_json(asdict(result))
        else:
            self._tell(result)
        if out or not options["json"]:
            from tropelab.analysis.power_figure import power_figure
            from tropelab.charts import render

            with replacing(path) as file:
                file.write(render(power_figure(result), kind))
            self.remark(f"Plot: {path}")

    def _tell(self, result: "Plan") -> None:
        spread = result.spread
        self.say(
            f"Power to find a difference of {result.question.difference:g} points, "
            "by usable participants",
            textwrap.fill(result.assumptions(), 100),
            f"(SD of the difference: {spread.item:.1f} between items, "
            f"{spread.participant:.1f} between people; residual SD {spread.residual:.1f})",
            "",
        )
        self.say_table(result.table(), text_columns=0)
        advice = result.advice()
        if own := result.own:
            advice.insert(
                0,
                f"With {own.items:,} items and {own.participants:,} usable participants, the study "
                f"has {int(100 * own.power)}% power. "
                f"Recruiting {own.recruited:,} costs {money(own.cost, result.currency)}.",
            )
        self.say("", *(textwrap.fill(line, 100) for line in advice))


def _basis(options: dict[str, Any]) -> tuple["Pilot", "Blueprint"]:
    from tropelab.analysis.planning import Blueprint
    from tropelab.analysis.stats.power import STUDY_OF_2019

    pilot, notes = STUDY_OF_2019, []
    study = base.stored_study(options["study"]) if options["study"] else None
    if options["ratings"]:
        from tropelab.analysis.pilot import pilot_of

        data = ratings.from_options(options)
        pilot, notes = pilot_of(data), data.notes
    elif study and study.usable:
        try:
            pilot = _own_pilot(study, options["reference"])
        except UserError as error:
            notes = [f"The study's own ratings were not used: {error}."]
    if study:
        from tropelab.analysis.blueprint import blueprint_of
        from tropelab.survey.launch import review_study

        blueprint = blueprint_of(study, review_study(study))
    else:
        blueprint = Blueprint.like(pilot)
    return pilot, replace(blueprint, notes=blueprint.notes + notes)


def _own_pilot(study: "Study", reference: str | None) -> "Pilot":
    from tropelab.analysis.dataset import from_study
    from tropelab.analysis.pilot import pilot_of

    return pilot_of(from_study(study, reference))
