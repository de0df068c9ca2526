"""The wording and the check of Cohn-Gordon and Bergen's (2019) experiment."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from survey.design.wording import base_language
from tropelab.errors import Message

if TYPE_CHECKING:
    from survey.design.spec import Design

WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CHECK: dict[str, Any] = {"item": "fiery temper", "accept": {"intense": (51, 100), "warm": (0, 49)}}
LONGEST_PHRASE = 12  # Words.


def wording(language: str) -> dict[str, str]:
    return WORDING.get(base_language(language), WORDING["en"])


def has_its_check(design: "Design") -> bool:
    return any(check.model_dump(exclude_defaults=True) == CHECK for check in design.checks)


def obstacles(design: "Design") -> list[str]:
    if not has_its_check(design) or CHECK["item"] in design.wording.instructions.lower():
        return []
    problem = (
        'the "fiery temper" check would exclude people, but the instructions do not explain it'
    )
    terminal = f"{problem}; write your own checks, or `checks = []`"
    return [Message(terminal, f"{problem}; replace that check, or delete it", "checks")]


def warnings(design: "Design", items: Iterable[str]) -> list[str]:
    asks_as_usual = design.wording.question == WORDING["en"]["question"]
    if not (asks_as_usual and any(len(item.split()) > LONGEST_PHRASE for item in items)):
        return []
    problem = "the items are long, but the question still asks about adjectives"
    return [Message(problem, key="wording.question")]
