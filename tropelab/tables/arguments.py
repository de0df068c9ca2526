"""A table and its options, as the commands and `api` take them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike

lazy import pandas as pd

from tropelab.errors import UserError, listing
from tropelab.tables.formats.rows import as_cell
from tropelab.tables.formats.source import Source
lazy from tropelab.tables.formats.frames import FrameSource

type Tabular = str | PathLike[str] | pd.DataFrame | Source
# "NAME=VALUE", several of those, or a dictionary from names to one value or several.
type Assignments = str | Sequence[str] | Mapping[str, object]


def source_of(table: Tabular, encoding: str | None = None) -> Source:
    if isinstance(table, Source):
        return table
    if isinstance(table, str | PathLike):
        return Source.open(os.path.expanduser(table), encoding)
    if not isinstance(table, pd.DataFrame):
        kind = f"{type(table).__module__}.{type(table).__name__}".removeprefix("builtins.")
        raise UserError(f"a table is a file's path or a pandas DataFrame, and not a {kind}")
    return FrameSource.of(table)


def assignments(given: Assignments) -> list[str]:
    """Each as "NAME=VALUE"."""
    if not isinstance(given, Mapping):
        return list(map(str, several(given)))
    listed = {name: several(values) for name, values in given.items()}
    if empty := [str(name) for name, values in listed.items() if not values]:
        raise UserError(f"no value is given for {listing(empty)}")
    return [f"{name}={as_cell(value)}" for name, values in listed.items() for value in values]


def several(given: object) -> list:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [given]


def column_pairs(given: Assignments, names: Sequence[str]) -> list[tuple[str, str]]:
    """Our name for a column, and the table's own heading for it."""
    pairs = [pair.partition("=")[::2] for pair in assignments(given)]
    if not all(name in names and heading.strip() for name, heading in pairs):
        raise UserError(f"--column takes NAME=HEADING, for one of {', '.join(names)}")
    return pairs
