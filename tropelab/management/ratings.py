"""The arguments that say which ratings a command works on."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from tropelab.errors import UserError
from tropelab.management.base import stored_study
from tropelab.tables.ratings import OPTIONAL, REQUIRED, Scale
from tropelab.tables.source import Source

if TYPE_CHECKING:
    from tropelab.analysis.dataset import Dataset


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument("study", nargs="?", help="the study's slug")
    parser.add_argument("--reference", metavar="SYSTEM", help="what the others are compared with")
    add = parser.add_argument_group("ratings from a file").add_argument
    add("--ratings", type=Path, metavar="FILE", help="a table; needs no database")
    add("--scale", type=float, nargs=2, metavar=("LOW", "HIGH"), help="default: 0 100")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=HEADING",
        help="the file's own heading for a column, such as participant=WorkerId; repeatable",
    )


def refuse_stray_options(options: dict[str, Any]) -> None:
    if (options["scale"] or options["column"]) and not options["ratings"]:
        raise UserError("--scale and --column describe a file, so they need --ratings")


def dataset(options: dict[str, Any]) -> "Dataset":
    if bool(options["study"]) == bool(options["ratings"]):
        raise UserError("name either a study or --ratings FILE")
    refuse_stray_options(options)
    if options["study"]:
        study = stored_study(options["study"])
        from tropelab.analysis.dataset import from_study
        from tropelab.survey.exports import with_ratings

        return from_study(with_ratings(study), options["reference"])
    scale = Scale(*options["scale"] or ())
    if not -math.inf < scale.low < scale.high < math.inf:
        raise UserError("--scale takes the lowest possible rating, then the highest")
    headings = dict(pair.partition("=")[::2] for pair in options["column"])
    if not (all(headings.values()) and set(headings) <= {*REQUIRED, *OPTIONAL}):
        raise UserError(f"--column takes NAME=HEADING, for one of {', '.join(REQUIRED + OPTIONAL)}")
    source = Source.open(options["ratings"])
    from tropelab.analysis.dataset import from_file

    return from_file(source, options["reference"], scale, headings)
