"""The arguments and output that the commands for models share."""

import logging
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tropelab.errors import UserError, listing, quote
from tropelab.management.base import Command, column_pairs, positive
from tropelab.modelruns.interpreters.options import Options, parse_options
from tropelab.tables.items import COLUMNS, ItemRow, item_table, items_of
from tropelab.tables.source import Source

if TYPE_CHECKING:
    from tropelab.modelruns.interpreters.base import Model

NOMINAL_METAPHORS = Path(__file__).parent.parent / "examples" / "nominal-metaphors.txt"

logger = logging.getLogger(__name__)


def add_item_arguments(parser: ArgumentParser, default: str = "") -> None:
    add = parser.add_argument
    add("--items", type=Path, metavar="FILE", help=f"a table or list of items{default}")
    add("--least-conventional", type=positive, metavar="N", help="keep the N rarest items")
    add("--frequency-column", default="frequency", metavar="NAME", help="default: frequency")


def add_item_headings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        dest="item_column",
        action="append",
        default=[],
        metavar="NAME=HEADING",
        help="the items' own heading for a column, such as item=sentence; repeatable",
    )


def add_model_options(parser: ArgumentParser, but: str = "") -> None:
    group = parser.add_argument_group("model options")
    for name, field in Options.model_fields.items():
        is_flag = field.annotation is bool
        shown = not (field.is_required() or field.default is None or is_flag)
        if name != but:
            group.add_argument(
                f"--{name.replace('_', '-')}",
                required=field.is_required(),
                action="store_true" if is_flag else "store",
                help=f"{field.description}" + (f" (default: {field.default})" if shown else ""),
            )


def add_fitting_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--fit", nargs="*", metavar="OPTION", help="the parameters to fit; default: all")
    add("--folds", type=positive, default=5, help="default: 5")
    add("--seed", type=positive, default=1, help="for the folds; default: 1")
    add("--json", action="store_true", help="print JSON")


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in Options.model_fields if options.get(name) is not None}


def items(options: dict[str, Any], default: Path | None = None) -> list[ItemRow]:
    if not (path := options["items"] or default):
        if options["least_conventional"]:
            raise UserError("--least-conventional needs --items, with a frequency column")
        return []
    rarest = options["least_conventional"]
    table = item_table(
        Source.open(path, options["encoding"]),
        dict(column_pairs(options.get("item_column", []), COLUMNS)),
        options["frequency_column"] if rarest else None,
    )
    for note in table.named_notes():
        logger.info(note)
    return items_of(table, rarest)


def model(options: dict[str, Any], name: str) -> "Model":
    chosen = parse_options(given_options(options) | {"model": name})
    from tropelab.modelruns.interpreters.interpret import load_model

    return load_model(chosen)


def parameters_to_fit(options: dict[str, Any], fitted: "Model") -> list[str]:
    wanted = fitted.tunable if options["fit"] is None else options["fit"]
    names = list(dict.fromkeys(name.replace("-", "_") for name in wanted))
    if not set(names) <= set(fitted.tunable):
        raise UserError(f"{fitted.options.model} can fit {listing(fitted.tunable) or 'nothing'}")
    return names


def say_fitted(command: Command, parameters: dict[str, float], skipped: dict[str, str]) -> None:
    if parameters:
        flags = (f"--{name.replace('_', '-')} {value:.4g}" for name, value in parameters.items())
        command.say("", f"Fitted to all the items: {' '.join(flags)}")
    command.remark(*(f"Skipped in {quote(item)}: {why}" for item, why in skipped.items()))


def compare_and_say(command: Command, options: dict[str, Any], first: str, second: str) -> None:
    rows = items(options, NOMINAL_METAPHORS)
    ours, theirs = model(options, first), model(options, second)
    from tropelab.modelruns.interpreters.against_model import TOPS, compare

    names = parameters_to_fit(options, ours)
    result = compare(ours, theirs, rows, names, options["folds"], options["seed"])
    if options["json"]:
        command.say_json(asdict(result))
        return
    command.say(f"Agreement with {second}: {result.items} items, {result.features} features", "")
    header = ["", *(f"top {k}" for k in TOPS), *(f"any in {k}" for k in TOPS[1:]), "r", "JSD"]
    table = [
        [
            row.name,
            *(f"{row.k_agreement[k]:.2f}" for k in TOPS),
            *(f"{row.share_with_common_word[k]:.0%}" for k in TOPS[1:]),
            f"{row.pearson_r:.2f}",
            "-" if row.jensen_shannon is None else f"{row.jensen_shannon:.2f}",
        ]
        for row in result.rows
    ]
    command.say_table([header, *table])
    command.say("", "top k: words common to both models' best k. JSD: Jensen-Shannon, in bits.")
    if names:
        command.say("tuned: each item is scored with parameters fitted to other items.")
    say_fitted(command, result.parameters, result.skipped)
