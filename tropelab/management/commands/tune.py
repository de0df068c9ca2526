from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.management import base, modelling, ratings
from tropelab.tables.items import ItemRow
from tropelab.tables.text import fold


class Command(base.Command):
    help = "Fit a model's parameters to ratings or to another model, and score on held-out items."

    def add_arguments(self, parser: CommandParser) -> None:
        ratings.add_arguments(parser, with_encoding=False)  # A model's options have it.
        parser.add_argument("--against", metavar="MODEL", help="a model, in place of ratings")
        modelling.add_item_arguments(parser, ", to give targets and sources")
        modelling.add_fitting_arguments(parser)
        modelling.add_model_options(parser)

    def handle(self, *, against: str | None, **options: Any) -> None:
        if against and (options["study"] or options["ratings"]):
            raise UserError("tune against either a model or ratings")
        if against:
            modelling.compare_and_say(self, options, options["model"], against)
            return
        data = ratings.dataset(options).single()
        rows = modelling.items(options)
        if data.study:
            rows = [ItemRow(i.text, i.target, i.source) for i in data.study.items.all()] + rows
        known = {fold(row.text): row for row in rows}
        means = {
            known.get(fold(item), ItemRow(item)): words for item, words in data.means().items()
        }
        model = modelling.model(options, options["model"])
        from tropelab.modelruns.interpreters.against_ratings import tune

        names = modelling.parameters_to_fit(options, model)
        result = tune(model, means, names, options["folds"], options["seed"])
        if data.simulated:
            self.remark("SIMULATED: no person gave these ratings, so they show nothing real.")
        self.remark(*data.notes)
        if options["json"]:
            self.say_json(asdict(result) | {"simulated": data.simulated})
            return
        self.say(
            f"Spearman's ρ with mean ratings: {result.pairs:,} words of {result.items:,} items",
            f"  as given           {result.rho_before:.3f}",
        )
        if names:
            low, high = result.gain_interval
            self.say(
                f"  tuned, held out    {result.rho_held_out:.3f}  "
                f"(95% interval of the gain: {low:+.3f} to {high:+.3f})"
            )
        modelling.say_fitted(self, result.parameters, result.skipped)
