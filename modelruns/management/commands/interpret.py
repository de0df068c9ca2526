from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from modelruns.management import modelling
from tropelab import api
from tropelab.errors import UserError, quote
from tropelab.site.management import base
from tropelab.systems.assistants.base import left_out
from tropelab.systems.base import Candidate
from tropelab.tables.items import ItemRow


class Command(base.Command):
    help = "Rank a metaphor's adjectives, or get a chat model's reply to an item. Needs no study."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phrases", nargs="*", metavar="PHRASE", help='such as "fiery temper"')
        modelling.add_item_arguments(parser)
        modelling.add_item_headings(parser)
        parser.add_argument("--top", type=base.positive, default=5, metavar="N", help="default: 5")
        parser.add_argument("--json", action="store_true", help="print JSON")
        modelling.add_model_options(parser)

    def handle(self, *, phrases: list[str], top: int, **options: Any) -> None:
        (chosen,) = modelling.chosen(options, options["model"])
        rows = [ItemRow(phrase) for phrase in phrases]
        rows += modelling.items(options)
        if not rows:
            raise UserError('give a phrase in quotation marks, such as "fiery temper", or --items')

        model = chosen.load()
        readings = api.interpret(model, rows, top)
        read = [reading for reading in readings if not reading.problem]
        skipped = [reading for reading in readings if reading.problem]
        if options["json"]:
            results = [
                {
                    "item": r.item,
                    "model": chosen.model,
                    "candidates": list(map(asdict, r.candidates)),
                }
                for r in read
            ]
            problems = [{"item": r.item, "problem": r.problem} for r in skipped]
            self.say_json(
                {
                    "results": results,
                    "skipped": problems,
                    "provenance": model.provenance
                    | ({"counts": model.counts} if model.counts else {}),
                }
            )
        else:
            for reading in read:
                self.say(reading.item)
                self.say_table([_cells(best) for best in reading.candidates])
        self.remark(*(f"Skipped {quote(r.item)}: {r.problem}" for r in skipped))
        self.remark(*filter(None, [left_out(model.counts)]))
        if not read:
            raise UserError("no item could be interpreted")


def _cells(candidate: Candidate) -> list[str]:
    score = "" if candidate.score is None else f"{candidate.score:.3f}"
    shift = "" if candidate.shift is None else f"shift {candidate.shift:+.3f}"
    return [f"  {candidate.word}", score, shift]
