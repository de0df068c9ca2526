"""Whether a draft's pages, checks and practice items suit its criteria."""

from collections import Counter
from math import comb
from random import Random

from survey.pages.judging import CheckPage, ExamplePage, PracticePage
from survey.pages.plans import example_page
from survey.pages.script import Script
from survey.pages.texts import occurrences
from survey.responses.base import MOST_SHOWN, About
from tropelab.errors import Message, counted, listing, quote

MOST_ANSWERS = 500  # On one page.
MOST_CONDITIONS = 50


def review_criteria(script: Script, obstacles: list[str], warnings: list[str]) -> None:
    design = script.design
    obstacles += _crowding(script)
    for key, kind in (("checks", CheckPage), ("practice", PracticePage)):
        for place in range(len(getattr(design, key))):
            page = example_page(kind, script, place, Random(0))
            noun = "check" if kind is CheckPage else "practice item"
            name = f"the {noun} {quote(page.example.item)}"
            if problem := _unfit(page):
                obstacles.append(Message(f"{name} {problem}", key=key))
            elif kind is CheckPage and (problem := _weak(page, design.checks[place].among_items)):
                warnings.append(Message(f"{name} {problem}", key=key))
    if design.is_paired and len(design.asking(About.ALL)) == len(design.asked):
        _review_identical(script, obstacles, warnings)
    if len(script.quotas) > MOST_CONDITIONS:
        obstacles.append(
            f"the items have {len(script.quotas):,} conditions, and at most {MOST_CONDITIONS} can "
            "be balanced. Without a `condition` column, each place in a group is one"
        )
    in_context = (item for item in script.items.values() if item.context)
    if apart := [item.text for item in in_context if not occurrences(item.text, item.context)]:
        warnings.append(
            f"items that are not in their context are shown below it: {listing(apart, 3)}"
        )
    if (
        design.criteria
        and design.wording.question != design.default_wording(design.language).question
    ):
        problem = "the study has criteria, so the wording's own question is not asked"
        warnings.append(Message(problem, key="criteria"))


def _crowding(script: Script) -> list[str]:
    design = script.design
    widest = max(script.items.values(), key=lambda item: len(item.candidates), default=None)
    if widest is None:
        return []
    systems = min(
        design.dealt_per_page or MOST_SHOWN, max(len(i.systems) for i in script.items.values())
    )
    distinct = max(len(set(item.candidates.values())) for item in script.items.values())
    shown = min(distinct, systems * design.shown_per_system) if design.dealt_per_page else distinct
    problems = []
    if shown > MOST_SHOWN:
        problems.append(f"{quote(widest.text)} has more than {MOST_SHOWN} candidates")
    elif shown * len(design.asked) > MOST_ANSWERS:
        problems.append(f"a page would take more than {MOST_ANSWERS} answers")
    for criterion in design.asking(About.ALL):
        if systems > (most := criterion.systems[1]):
            problems.append(f"{quote(criterion.name)} takes at most {most} systems on a page")
    return [
        Message(f"{each}; set systems_per_page", f"{each}; show fewer", "systems_per_page")
        for each in problems
    ]


def _unfit(page: ExamplePage) -> str:
    design, example = page.script.design, page.example
    judged = design.criterion_of(example)
    for criterion in design.asked:
        fewest, most = criterion.systems
        if not fewest <= len(example.accept) <= most:
            span = (
                counted(fewest, "candidate") if fewest == most else f"{fewest} to {most} candidates"
            )
            asked = quote(criterion.name or criterion.text)
            return f"needs {span} to show for {asked}, and has {len(example.accept)}"
    if (judged.about is About.ITEM) != bool(example.answers):
        needs = "accepted words" if judged.about is About.ITEM else "ranges, and not words,"
        return f"needs {needs} for {quote(judged.name or judged.text)}"
    asks = [ask for ask in page.asks if page.expected(ask)]
    if not all(page.replies(ask, passing=True) for ask in asks):
        return f"cannot be passed, since no answer {judged.manner} is within its ranges"
    return ""


def _weak(page: ExamplePage, is_among_items: bool) -> str:
    if not any(page.replies(ask, passing=False) for ask in page.asks):
        return "accepts every answer, so nobody can fail it"
    design, items = page.script.design, page.script.items.values()
    if not (is_among_items and items):
        return ""
    most = (design.dealt_per_page or MOST_SHOWN) * design.shown_per_system
    if len(page.shown) not in {min(len(set(item.candidates.values())), most) for item in items}:
        return "may be recognised, since no item's page has that number of candidates"
    if bool(page.example.context) not in {bool(item.context) for item in items}:
        return "may be recognised, since it differs from all items in whether it has a context"
    return ""


def _review_identical(script: Script, obstacles: list[str], warnings: list[str]) -> None:
    pairs = identical = 0
    for item in script.items.values():
        pairs += comb(len(item.candidates), 2)
        identical += sum(comb(same, 2) for same in Counter(item.candidates.values()).values())
    if identical and identical == pairs:
        obstacles.append("the systems' texts are identical for every item, so no page is left")
    elif identical:
        warnings.append(
            f"{identical:,} of the {pairs:,} pairs are identical texts, which count as ties and "
            "are not shown, so some people will get fewer pages, or even none"
        )
