"""The arguments that say which ratings a command works on."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from survey.management.base import stored_study
from tropelab import api
from tropelab.errors import UserError

if TYPE_CHECKING:
    from tropelab.statistics.dataset import Dataset


def add_arguments(parser: CommandParser, with_encoding: bool = True) -> None:
    parser.add_argument("study", nargs="?", help="the study's slug")
    parser.add_argument("--reference", metavar="SYSTEM", help="what the others are compared with")
    add = parser.add_argument_group("ratings from a file").add_argument
    add("--ratings", type=Path, metavar="FILE", help="a table; needs no database")
    add(
        "--scale",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="default: 0 100, or the ratings' own range if none exceeds 10",
    )
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=HEADING",
        help="the file's own heading for a column, such as participant=WorkerId; repeatable. "
        "Each heading given for rating is a criterion",
    )
    add(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="keep only those rows, or with != the others; repeatable",
    )
    if with_encoding:
        add("--encoding", metavar="NAME", help="such as windows-1252; default: UTF-8")


def refuse_stray_options(options: dict[str, Any]) -> None:
    if (options["scale"] or options["column"] or options["where"]) and not options["ratings"]:
        raise UserError("--scale, --column and --where describe a file, so they need --ratings")


def dataset(options: dict[str, Any]) -> "Dataset":
    if bool(options["study"]) == bool(options["ratings"]):
        raise UserError("name either a study or --ratings FILE")
    refuse_stray_options(options)
    if options["study"]:
        study = stored_study(options["study"])
        from survey.dataset import dataset_of
        from survey.exports.tables import with_ratings

        return dataset_of(with_ratings(study), options["reference"])
    return from_file(options)


def from_file(options: dict[str, Any]) -> "Dataset":
    reading = {key: options[key] for key in ("reference", "scale", "column", "where", "encoding")}
    return api.read_ratings(options["ratings"], **reading)
