"""The models, for use from Python. No study, database or Django settings are needed."""

from collections.abc import Iterable
from os import PathLike, fspath

from tropelab.modelruns.interpreters import interpret as engine
from tropelab.modelruns.interpreters.base import Model
from tropelab.modelruns.interpreters.options import parse_options
from tropelab.tables.items import ItemRow

__all__ = ["ItemRow", "interpret", "load_model"]


def load_model(name: str, **options: object) -> Model:
    """Takes the options of `tropelab interpret`, with _ for -."""
    given = {key: fspath(v) if isinstance(v, PathLike) else v for key, v in options.items()}
    return engine.load_model(parse_options({**given, "model": name}))


def interpret(
    model: Model, items: str | Iterable[str | ItemRow], top: int = 5
) -> list[engine.Reading]:
    """One reading for each item, with its `candidates` or else its `problem`."""
    if top < 1:
        raise ValueError("top must be at least 1")
    many = [items] if isinstance(items, str) else items
    return list(
        engine.interpret(model, [ItemRow(i) if isinstance(i, str) else i for i in many], top)
    )
