import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from tropelab.analysis.saving import save, save_beside_others
from tropelab.errors import UserError
from tropelab.management import base, ratings

if TYPE_CHECKING:
    from tropelab.analysis.results import Results


class Command(base.Command):
    help = "Fit the mixed-effects models to a study or a ratings file, and write the report."

    def add_arguments(self, parser: CommandParser) -> None:
        ratings.add_arguments(parser)
        add = parser.add_argument
        add("--out", type=Path, metavar="DIR", help="the report's folder; default: under reports/")
        add("--json", action="store_true", help="print JSON, and write a report only with --out")
        add("--on-worker", action="store_true", help="have a worker analyse the study, and wait")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        if options["on_worker"]:
            self._on_worker(out, options)
            return
        data = ratings.dataset(options)
        from tropelab.analysis import findings, prose
        from tropelab.analysis.results import compute

        results = compute(data)
        saved = []
        if out or not options["json"]:
            from tropelab.analysis.report import report_files

            name = str(data.study or options["ratings"].stem)
            saved.append(_save(report_files(results), out, name, options["ratings"]))
        if options["json"]:
            self.remark(*findings.cautions(results), *prose.reading_notes(results), *saved)
            self.say_json(results.as_json())
        else:
            self._tell(results)
            self.say(*saved)

    def _on_worker(self, out: Path | None, options: dict[str, Any]) -> None:
        from tropelab.analysis.requests import await_report
        from tropelab.survey.exports import with_ratings

        if not options["study"] or options["ratings"] or options["json"]:
            raise UserError("--on-worker takes a study, and neither --ratings nor --json")
        study = with_ratings(base.stored_study(options["study"]))
        report = await_report(study, options["reference"])
        self.say(report.finding, _save(report.files(), out, study.slug))

    def _tell(self, results: "Results") -> None:
        from tropelab.analysis import findings, prose

        for caution in findings.cautions(results):
            self.say(textwrap.fill(caution, 100), "")
        for criterion, finding in zip(results.criteria, findings.findings(results), strict=True):
            self.say(textwrap.fill(finding, 100), "")
            self.say_table(prose.table(criterion), text_columns=2)
            remarks = prose.remarks(criterion, [criterion.main])
            self.say("", *criterion.main.formulas, *(textwrap.fill(r, 100) for r in remarks), "")
        self.say(*(textwrap.fill(note, 100) for note in prose.reading_notes(results)))


def _save(files: dict[str, bytes], out: Path | None, name: str, source: Path | None = None) -> str:
    if out:
        folder = save(files, out, source)
    else:
        folder = save_beside_others(files, Path("reports", name), source)
    return f"Report: {(folder / 'report.html').absolute().as_uri()}"
