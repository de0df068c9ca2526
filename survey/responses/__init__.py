"""One module for each kind of response. Its name is the kind's name, and `KIND` is its class."""

import pkgutil
from functools import cache
from importlib import import_module

from survey.responses.base import Criterion


@cache
def kinds() -> dict[str, type[Criterion]]:
    modules = {
        each.name: import_module(f"{__name__}.{each.name}")
        for each in pkgutil.iter_modules(__path__)
    }
    return {name: module.KIND for name, module in modules.items() if hasattr(module, "KIND")}


def known_kind(name: str) -> str:
    if name not in kinds():
        raise ValueError(f"choose from {', '.join(kinds())}")
    return name
