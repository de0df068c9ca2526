from typing import Any

from django.core.management.base import CommandParser

from modelruns.management import modelling
from tropelab.site.management import base
from tropelab.systems.metaphor.options import TableOptions


class Command(base.Command):
    help = "Measure how far two models agree, with the first one's parameters fitted to the second."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("first", nargs="?", default="typicality", help="default: typicality")
        parser.add_argument("second", nargs="?", default="lm", help="default: lm")
        modelling.add_item_arguments(parser, '; default: 84 of the form "X is a Y"')
        modelling.add_item_headings(parser)
        modelling.add_fitting_arguments(parser)
        modelling.add_model_options(parser, with_name=False, family=TableOptions)

    def handle(self, *, first: str, second: str, **options: Any) -> None:
        modelling.compare_and_say(self, options, first, second)
