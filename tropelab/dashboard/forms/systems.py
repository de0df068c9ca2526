"""The models that the dashboard offers, and the settings that each reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tropelab.modelruns.assets import remote_options

Options = Mapping[str, Any]

MODELS = {
    "l1": "l1: the pragmatic listener over word vectors",
    "baseline": "baseline: the nearest adjectives",
    "lm": "lm: a language model's own reading",
    "typicality": "typicality: the pragmatic listener over a language model",
    "joint": "joint: l1 with a language model's prior",
}
SETTINGS = ("vectors", "lm", "lexicon")
# A setting goes only to the models that read it, so that the others keep their candidates.
READS = {
    "l1": ("vectors", "lexicon"),
    "baseline": ("vectors", "lexicon"),
    "lm": ("lm", "lexicon"),
    "typicality": ("lm", "lexicon"),
    "discrete": (),
}


def settings_of(options: Options) -> dict[str, str]:
    """The vectors, language model and lexicon that a system is set to, of those that it reads."""
    keys = READS.get(options["model"], SETTINGS)
    return {key: options[key] for key in keys if options.get(key)}


def in_use(systems: Iterable[Options], key: str) -> list[str]:
    found = (settings_of(options).get(key) for options in systems)
    return list(dict.fromkeys(filter(None, found)))


def shown(name: str) -> str:
    """A hub name, or a file's without the server's folders."""
    return Path(name).name if name.startswith("/") else name


def runs_on(options: Options | None) -> str:
    if options is None:
        return "uploaded"
    names = dict.fromkeys(map(shown, settings_of(options).values()))
    return f"{options['model']} on {', '.join(names)}" if names else options["model"]


def chosen_systems(
    names: Iterable[str], earlier: Mapping[str, Options], typed: Mapping[str, str]
) -> dict[str, Options]:
    """An earlier system keeps its options, and a new one follows the earlier systems' settings."""
    inherited = {key: used[0] for key in SETTINGS if (used := in_use(earlier.values(), key))}
    systems: dict[str, Options] = {}
    for name in names:
        options = earlier.get(name) or remote_options({"model": name})
        settings = typed if name in earlier else {**inherited, **typed}
        keys = READS.get(options["model"], SETTINGS)
        systems[name] = {**options, **{key: settings[key] for key in keys if key in settings}}
    return systems
