from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from survey.management import ratings
from survey.management.base import stored_study
from tropelab import api
from tropelab.site.management import base

OPTIONS = (
    *("difference", "items", "participants", "target", "candidates", "items_per_participant"),
    *("comparisons", "excluded", "reward", "currency"),
)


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
        add("--currency", metavar="CODE", help="of the reward, such as GBP")
        add = parser.add_argument
        add(
            "--out", type=Path, metavar="FILE", help="the plot: svg, pdf or png; default: power.svg"
        )
        add("--json", action="store_true", help="print JSON, and plot only with --out")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        from tropelab.planning.plans import PLOT, plot_format

        plot_format(path := out or Path(PLOT))
        ratings.refuse_stray_options(options)
        given = {key: options[key] for key in OPTIONS if options[key] is not None}
        study = stored_study(options["study"]) if options["study"] else None
        pilot = ratings.from_file(options) if options["ratings"] else None
        if study:
            from analysis.blueprint import plan_study

            plan = plan_study(study, pilot, options["reference"], **given)
        else:
            plan = api.power(pilot, **given)
        if options["json"]:
            self.say_json(plan.to_dict())
        else:
            self.say(str(plan))
        if out or not options["json"]:
            self.remark(f"Plot: {plan.save(path)}")
