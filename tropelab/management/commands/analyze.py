import json
import os
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.management import base, ratings
from tropelab.tables.write import replacing

if TYPE_CHECKING:
    from tropelab.analysis.results import Results


class Command(base.Command):
    help = "Fit the mixed-effects models to a study or a ratings file, and write the report."

    def add_arguments(self, parser: CommandParser) -> None:
        ratings.add_arguments(parser)
        add = parser.add_argument
        add("--out", type=Path, metavar="DIR", help="the report's folder; default: reports/NAME")
        add("--json", action="store_true", help="print JSON, and write a report only with --out")
        add("--on-worker", action="store_true", help="have a worker analyse the study, and wait")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        if options["on_worker"]:
            self._on_worker(out, options)
            return
        data = ratings.dataset(options)
        from tropelab.analysis import prose
        from tropelab.analysis.results import compute

        results = compute(data)
        saved = []
        if out or not options["json"]:
            from tropelab.analysis.report import report_files

            folder = out or Path("reports", str(data.study or options["ratings"].stem))
            saved.append(_save(report_files(results), folder, options["ratings"]))
        if options["json"]:
            self.remark(*prose.cautions(results), *saved)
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
        self.say(report.finding, _save(report.files(), out or Path("reports", study.slug)))

    def _tell(self, results: "Results") -> None:
        from tropelab.analysis import prose

        for paragraph in (*prose.cautions(results), prose.finding(results)):
            self.say(textwrap.fill(paragraph, 100), "")
        self.say_table(prose.table(results), text_columns=2)
        self.say("", results.main.formula)
        if results.data.empty:
            self.say(f"Empty ratings, left out: {results.data.empty:,}.")
        self.say(*(textwrap.fill(remark, 100) for remark in prose.remarks(results.main)))
        self.say(*(f"{prose.title(name)}: {why}." for name, why in results.skipped.items()), "")


def _save(files: dict[str, bytes], folder: Path, source: Path | None = None) -> str:
    """Replaces an earlier report, and nothing else."""
    for path in (folder / name for name in files):
        is_input = source and path.resolve() == source.resolve()
        if is_input or (os.path.exists(path) and not (folder / "results.json").exists()):
            raise UserError(f"the report would replace {path}; choose another folder with --out")
    with suppress(OSError, ValueError, LookupError, TypeError):
        # Figures of the report that this one replaces must not pass for its own.
        for name in json.loads((folder / "results.json").read_bytes())["figures"]:
            (folder / "figures" / Path(name).name).unlink(missing_ok=True)
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content)
    return f"Report: {(folder / 'report.html').absolute().as_uri()}"
