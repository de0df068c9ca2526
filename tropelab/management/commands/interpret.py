from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError, quote
from tropelab.management import base, modelling


class Command(base.Command):
    help = "Rank the adjectives that a metaphor may mean. Needs no study and no database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phrases", nargs="*", metavar="PHRASE", help='such as "fiery temper"')
        modelling.add_item_arguments(parser)
        modelling.add_item_headings(parser)
        parser.add_argument("--top", type=base.positive, default=5, metavar="N", help="default: 5")
        parser.add_argument("--json", action="store_true", help="print JSON")
        modelling.add_model_options(parser)

    def handle(self, *, phrases: list[str], top: int, **options: Any) -> None:
        from tqdm import tqdm

        from tropelab.modelruns.interpreters.options import parse_options
        from tropelab.tables.items import ItemRow

        chosen = parse_options(modelling.given_options(options))
        rows = [ItemRow(phrase) for phrase in phrases]
        rows += modelling.items(options)
        if not rows:
            raise UserError('give a phrase in quotation marks, such as "fiery temper", or --items')

        from tropelab.modelruns.interpreters.interpret import interpret, load_model

        model = load_model(chosen)
        readings = list(tqdm(interpret(model, rows, top), total=len(rows), disable=None, delay=2))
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
            self.say_json({"results": results, "skipped": problems, "provenance": model.provenance})
        else:
            for reading in read:
                self.say(reading.item)
                self.say_table(
                    [
                        [f"  {best.word}", f"{best.score:.3f}"]
                        + ([] if best.shift is None else [f"shift {best.shift:+.3f}"])
                        for best in reading.candidates
                    ]
                )
        self.remark(*(f"Skipped {quote(r.item)}: {r.problem}" for r in skipped))
        if not read:
            raise UserError("no item could be interpreted")
