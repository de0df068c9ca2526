from typing import Any

from django.core.management.base import CommandParser

from modelruns.management import modelling
from survey.management import ratings
from survey.models import Item
from tropelab import api
from tropelab.errors import UserError
from tropelab.site.management import base
from tropelab.systems.metaphor.options import TableOptions


class Command(base.Command):
    help = "Fit a model's parameters to ratings or to another model, and score on held-out items."

    def add_arguments(self, parser: CommandParser) -> None:
        ratings.add_arguments(parser, with_encoding=False)  # A model's options have it.
        parser.add_argument("--against", metavar="MODEL", help="a model, in place of ratings")
        modelling.add_item_arguments(parser, ", to give targets and sources")
        modelling.add_fitting_arguments(parser)
        modelling.add_model_options(parser, family=TableOptions)

    def handle(self, *, against: str | None, **options: Any) -> None:
        if against and (options["study"] or options["ratings"]):
            raise UserError("tune against either a model or ratings")
        if against:
            modelling.compare_and_say(self, options, options["model"], against)
            return
        data, rows = ratings.dataset(options).single(), modelling.items(options)
        if data.study:
            stored = Item.objects.filter(study__slug=data.study.slug)
            rows = [item.row for item in stored] + rows
        (chosen,) = modelling.chosen(options, options["model"])
        tuned = api.tune(chosen.load(), data, items=rows, **modelling.fitting(options))
        if options["json"]:
            self.remark(*tuned.remarks)
            self.say_json(tuned.to_dict())
        else:
            self.say(str(tuned))
