"""Finds a system by its name, and checks the options that were given for it."""

import logging
import pkgutil
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from importlib import import_module

from pydantic import ValidationError

from tropelab.errors import UserError, explain, listing, quote
from tropelab.systems import catalog
from tropelab.systems.base import Options

logger = logging.getLogger(__name__)


@cache
def systems() -> dict[str, type[Options]]:
    names = sorted(module.name for module in pkgutil.iter_modules(catalog.__path__))
    return {name: import_module(f"{catalog.__name__}.{name}").OPTIONS for name in names}


def system_named(name: object) -> type[Options]:
    if name is None:
        raise UserError(f"model: this key is required; choose from {', '.join(systems())}")
    if str(name).lower() not in systems():
        raise UserError(
            f"model: there is no model {quote(str(name))}; choose from {', '.join(systems())}"
        )
    return systems()[str(name).lower()]


def parse_options(given: Mapping[str, object]) -> Options:
    """The options of the system that `model` names."""
    return shared_out([given.get("model")], given)[0]


def starting_options(name: str) -> Options:
    """What a system runs with when it is chosen in the dashboard."""
    return parse_options({"model": name, **system_named(name).in_dashboard})


def shared_out(names: Sequence[object], given: Mapping[str, object]) -> list[Options]:
    """Each named system takes the options that it has. Those of other systems are named and left.

    One set of options can so serve several systems. An option that no system has is an error.
    """
    kinds = [system_named(name) for name in names]
    known = _fields_of(systems().values())
    chosen = []
    for name, kind in zip(names, kinds, strict=True):
        own = {key: v for key, v in given.items() if key in kind.model_fields or key not in known}
        try:
            chosen.append(kind.model_validate(own | {"model": str(name).lower()}))
        except ValidationError as error:
            raise UserError(explain(error)) from None
    if unused := [key for key in given if key not in _fields_of(kinds) and given[key] is not None]:
        models = " or ".join(dict.fromkeys(options.model for options in chosen))
        logger.warning("Not options of %s, and so not used: %s", models, listing(unused, 30))
    return chosen


def _fields_of(kinds: Collection[type[Options]]) -> set[str]:
    return {name for kind in kinds for name in kind.model_fields}
