"""The wording and the check of Cohn-Gordon and Bergen's (2019) experiment."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from survey.design.wording import base_language
from tropelab.errors import Message
lazy from survey.design.extras import Check
lazy from survey.design.spec import Design

WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CHECK: dict[str, Any] = {"item": "fiery temper", "accept": {"intense": (51, 100), "warm": (0, 49)}}
LONGEST_PHRASE = 12  # Words.


def wording(language: str) -> dict[str, str]:
    return WORDING.get(base_language(language), WORDING["en"])


def checks(language: str) -> list[dict[str, Any]]:
    """The check is English, and fair only where the instructions explain it."""
    return [CHECK] if CHECK["item"] in wording(language)["instructions"] else []


def is_its_check(check: Check) -> bool:
    return check.model_dump(exclude_defaults=True) == CHECK


def has_its_check(design: Design) -> bool:
    return any(map(is_its_check, design.checks))


def obstacles(design: Design) -> list[str]:
    if not has_its_check(design) or CHECK["item"] in design.wording.instructions.lower():
        return []
    problem = (
        'the "fiery temper" check would exclude people, but the instructions do not explain it'
    )
    terminal = f"{problem}; write your own checks, or `checks = []`"
    return [Message(terminal, f"{problem}; replace that check, or delete it", "checks")]


def warnings(design: Design, items: Iterable[str]) -> list[str]:
    instructions = wording(design.language)["instructions"].strip()
    if design.criteria and design.wording.instructions == instructions:
        problem = "the study has criteria of its own, but the instructions are the metaphor study's"
        return [Message(problem, key="wording.instructions")]
    asks_as_usual = design.asked[0].text == WORDING["en"]["question"]
    if asks_as_usual and any(len(item.split()) > LONGEST_PHRASE for item in items):
        problem = "the items are long, but the question still asks about adjectives"
        return [Message(problem, key="wording.question")]
    return []
