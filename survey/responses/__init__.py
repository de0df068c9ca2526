"""One module for each kind of response. Its name is the kind's name, and `KIND` is its class."""

import pkgutil
from functools import cache
from importlib import import_module

from survey.responses.base import Criterion
from tropelab.errors import quote


@cache
def kinds() -> dict[str, type[Criterion]]:
    modules = {
        each.name: import_module(f"{__name__}.{each.name}")
        for each in pkgutil.iter_modules(__path__)
    }
    return {name: module.KIND for name, module in modules.items() if hasattr(module, "KIND")}


def of_its_kind(given: object) -> object:
    """A study file's criterion, checked by the class that its `response` names."""
    if not isinstance(given, dict):
        return given
    name = str(given.get("response", "slider")).strip().lower()
    if name not in kinds():
        raise ValueError(f"there is no response {quote(name)}; choose from {', '.join(kinds())}")
    return kinds()[name].model_validate(given | {"response": name})
