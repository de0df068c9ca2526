"""The systems that the dashboard offers, and their settings: the options that name an asset."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from survey.design.packing import portable
from tropelab.systems.base import Asset, Options
from tropelab.systems.options import parse_options, system_named, systems

Stored = Mapping[str, Any]  # A system's options.


def offered() -> dict[str, type[Options]]:
    """Those that propose candidates, and can do so with their defaults."""
    return {
        name: kind
        for name, kind in systems().items()
        if kind.proposes
        and not any(
            field.is_required() for key, field in kind.model_fields.items() if key != "model"
        )
    }


def choices() -> dict[str, str]:
    return {name: f"{name}: {kind.summary}" for name, kind in offered().items()}


def settings() -> dict[str, tuple[Asset, FieldInfo]]:
    """Models come before tables."""
    found = {
        key: (asset, kind.model_fields[key])
        for kind in offered().values()
        for key, asset in kind.assets().items()
    }
    return dict(sorted(found.items(), key=lambda each: not each[1][0].on_hub))


def settings_of(options: Stored) -> dict[str, str]:
    return {key: options[key] for key in settings() if options.get(key)}


def in_use(stored: Iterable[Stored], key: str) -> list[str]:
    return list(dict.fromkeys(options[key] for options in stored if options.get(key)))


def runs_on(options: Stored | None) -> str:
    if options is None:
        return "uploaded"
    names = dict.fromkeys(map(portable, settings_of(options).values()))
    return f"{options['model']} on {', '.join(names)}" if names else options["model"]


def chosen_systems(
    names: Iterable[str], earlier: Mapping[str, Stored], typed: Mapping[str, str]
) -> dict[str, Stored]:
    """An earlier system keeps its options, and a new one follows the earlier systems' settings."""
    inherited = {key: used[0] for key in settings() if (used := in_use(earlier.values(), key))}
    chosen: dict[str, Stored] = {}
    for name in names:
        options = earlier.get(name) or parse_options({"model": name}).model_dump(mode="json")
        given = typed if name in earlier else {**inherited, **typed}
        own = system_named(options["model"]).assets()
        chosen[name] = {**options, **{key: given[key] for key in own if key in given}}
    return chosen
