"""The systems that the dashboard offers, and their options.

A *setting* names an asset, and is shared by the systems. An *own option* belongs to one.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from survey.design.packing import portable
from tropelab.systems.base import Asset, Options
from tropelab.systems.options import parse_options, starting_options, system_named, systems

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
        asset.field or key: (asset, kind.model_fields[key])
        for kind in offered().values()
        for key, asset in kind.assets().items()
    }
    return dict(sorted(found.items(), key=lambda each: not each[1][0].on_hub))


def own_options(stored: Mapping[str, Stored]) -> dict[tuple[str, str], Any]:
    """Their present values, by system and option. A system has its model's name here."""
    found: dict[tuple[str, str], Any] = {}
    for name, kind in offered().items():
        if kind.in_dashboard:
            options = parse_options(stored[name]) if name in stored else starting_options(name)
            if options.model == name:
                found |= {(name, key): getattr(options, key) for key in kind.in_dashboard}
    return found


def _options_by_field(model: str) -> dict[str, str]:
    return {asset.field or key: key for key, asset in system_named(model).assets().items()}


def settings_of(options: Stored) -> dict[str, str]:
    files, own = parse_options(options).files(), _options_by_field(options["model"])
    return {field: files[own[field]] for field in settings() if own.get(field) in files}


def in_use(stored: Iterable[Stored], field: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (settings_of(each).get(field) for each in stored))))


def runs_on(options: Stored | None) -> str:
    if options is None:
        return "uploaded"
    names = dict.fromkeys(map(portable, settings_of(options).values()))
    if hosted := options.get("hosted"):
        names = {hosted: None} | names
    return f"{options['model']} on {', '.join(names)}" if names else options["model"]


def chosen_systems(
    names: Iterable[str], earlier: Mapping[str, Stored], typed: Mapping[str, str]
) -> dict[str, Stored]:
    """An earlier system keeps its options, and a new one follows the earlier systems' settings."""
    inherited = {key: used[0] for key in settings() if (used := in_use(earlier.values(), key))}
    chosen: dict[str, Stored] = {}
    for name in names:
        options = earlier.get(name) or starting_options(name).model_dump(mode="json")
        given = typed if name in earlier else {**inherited, **typed}
        own = {} if options.get("hosted") else _options_by_field(options["model"])
        chosen[name] = {**options, **{own[field]: given[field] for field in own if field in given}}
    return chosen
