import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from tropelab.management import base, ratings

if TYPE_CHECKING:
    from tropelab.analysis.results import Results


class Command(base.Command):
    help = "Fit the mixed-effects models to a study or a ratings file, and write the report."

    def add_arguments(self, parser: CommandParser) -> None:
        ratings.add_arguments(parser)
        add = parser.add_argument
        add("--out", type=Path, metavar="DIR", help="the report's folder; default: reports/NAME")
        add("--json", action="store_true", help="print JSON, and write a report only with --out")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        from tropelab.analysis import prose
        from tropelab.analysis.results import compute

        results = compute(ratings.dataset(options))
        if options["json"]:
            self.remark(*prose.cautions(results))
            self.say_json(results.as_json())
        else:
            self._tell(results)
        if out or not options["json"]:
            from tropelab.analysis.report import write_report

            name = str(results.data.study or options["ratings"].stem)
            report = write_report(results, out or Path("reports", name))
            (self.remark if options["json"] else self.say)(f"Report: {report.absolute().as_uri()}")

    def _tell(self, results: "Results") -> None:
        from tropelab.analysis import prose

        for paragraph in (*prose.cautions(results), prose.finding(results)):
            self.say(textwrap.fill(paragraph, 100), "")
        self.say_table(prose.table(results), text_columns=2)
        self.say("", results.main.formula)
        self.say(*(textwrap.fill(remark, 100) for remark in prose.remarks(results.main)))
        self.say(*(f"{prose.title(name)}: {why}." for name, why in results.skipped.items()), "")
