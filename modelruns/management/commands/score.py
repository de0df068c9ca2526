import os
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from modelruns.management import modelling
from survey.management.base import stored_study
from survey.models import Study
from tropelab import api
from tropelab.errors import UserError
from tropelab.site.management import base
from tropelab.site.management.outputs import require_replaceable
from tropelab.systems.options import system_named
from tropelab.systems.scoring import Scored
lazy from modelruns.scoring import score_study

OF_A_STUDY = ("criterion", "name", "afresh")


class Command(base.Command):
    help = "Give each candidate a model's score, such as a judge's answer to a criterion."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("study", nargs="?", help="a study's slug; the scores become a column of its exports")
        add("--criterion", metavar="NAME", help="whose question a judge reads")
        add("--name", help="of that column; default: the model's, and then any criterion's")
        add("--afresh", action="store_true", help="replace that column's scores")
        add("--candidates", type=Path, metavar="FILE", help="or a table with item and candidate")
        add("--column", action="append", default=[], metavar="NAME=HEADING", help="repeatable")
        add("--out", type=Path, metavar="FILE", help="write the scores as a table")
        add("--json", action="store_true", help="print JSON")
        modelling.add_model_options(parser)

    def handle(self, *, study: str | None, candidates: Path | None, **options: Any) -> None:
        if bool(study) == bool(candidates):
            raise UserError("give either a study or --candidates FILE")
        stored = stored_study(study) if study else None
        whose = stored.dated if stored else os.path.realpath(str(candidates))
        subject = f"{options['model']}'s scores of {whose}"
        if out := options["out"]:
            require_replaceable(out, subject)  # Before the model's work.
        scored = self._of_study(stored, options) if stored else self._of_file(candidates, options)
        if out and scored.has_any:
            self.put_table(scored.table_rows(), out, subject)
        if options["json"]:
            self.say_json(scored.to_dict())
        else:
            self.say(str(scored))
        if not scored.has_any:
            raise UserError("no candidate could be scored")

    def _of_file(self, path: Any, options: dict[str, Any]) -> Scored:
        if any(options[key] for key in OF_A_STUDY):
            raise UserError("--criterion, --name and --afresh are for a study")
        encoding = options["encoding"]
        if "encoding" not in system_named(options["model"]).model_fields:
            options["encoding"] = None
        (chosen,) = modelling.chosen(options, options["model"])
        return api.score(chosen.load(), path, column=options["column"], encoding=encoding)

    def _of_study(self, study: Study, options: dict[str, Any]) -> Scored:
        if options["column"]:
            raise UserError("--column describes a file, so it needs --candidates")
        scored, name = score_study(
            study,
            options["model"],
            modelling.given(options),
            **{key: options[key] for key in OF_A_STUDY},
        )
        if scored.has_any:
            self.remark(f"The exports have the scores as “{name}”, for --metric and --covariate.")
        return scored
