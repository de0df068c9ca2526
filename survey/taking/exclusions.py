"""What a finished visit is flagged for, and whether the study's rules exclude it."""

from collections import defaultdict
from statistics import median

from survey.design.spec import Design
from survey.models import Answer, Exclusion, Flag, Trial, Visit
from survey.taking.pages import Given, ItemPage, page_of
from survey.taking.script import Script

# Straight-lining: at least this many ratings, and this share of them within a band this wide.
FEWEST_RATINGS, SHARE_IN_BAND, BAND = 8, 0.95, 4


def answers_by_step(visit: Visit) -> dict[int, list[Given]]:
    found = defaultdict(list)
    answers = Answer.objects.filter(trial__visit=visit.id).order_by("id")
    for step, *given in answers.values_list("trial__step", *Given._fields):
        found[step].append(Given(*given))
    return found


def judge(script: Script, visit: Visit) -> None:
    """Sets the visit's `passed_check`, `flags` and `exclusion`."""
    rules, answers = script.design.exclusions, answers_by_step(visit)
    pages = {step: page_of(script, stored) for step, stored in enumerate(visit.plan)}
    rated = {step: answers[step] for step, page in pages.items() if isinstance(page, ItemPage)}
    flags = _flags(script.design, visit, rated)
    found = {page.exclusion(answers[step]) for step, page in pages.items()}
    visit.flags = flags
    visit.passed_check = Exclusion.FAILED_CHECK not in found
    reasons = {
        Exclusion.FAILED_CHECK: rules.failed_checks and not visit.passed_check,
        Exclusion.SCREENED_OUT: Exclusion.SCREENED_OUT in found,
        Exclusion.SPEEDING: rules.speeding and Flag.SPEEDING in flags,
        Exclusion.STRAIGHT_LINING: rules.straight_lining and Flag.STRAIGHT_LINING in flags,
        Exclusion.SCRIPTED: rules.scripted and Flag.SCRIPTED in flags,
    }
    visit.exclusion = next((reason.value for reason, applies in reasons.items() if applies), "")


def _flags(design: Design, visit: Visit, rated: dict[int, list[Given]]) -> list[Flag]:
    """`rated` has the answers on the items' pages, by step."""
    fields = ("step", "seconds", "focus_losses", "scripted")
    trials = list(Trial.objects.filter(visit=visit.id).values_list(*fields, named=True))
    paces = [t.seconds / len(rated[t.step]) for t in trials if t.step in rated and t.seconds > 0]
    values = [given.value for page in rated.values() for given in page if given.value is not None]
    found = {
        Flag.SPEEDING: bool(paces) and median(paces) < design.exclusions.seconds_per_rating,
        Flag.STRAIGHT_LINING: _within_band(sorted(values)),
        Flag.SCRIPTED: any(trial.scripted for trial in trials),
        Flag.NO_SCRIPT: all(trial.focus_losses is None for trial in trials),
    }
    return [flag for flag, is_found in found.items() if is_found]


def _within_band(ordered: list[int]) -> bool:
    most = round(SHARE_IN_BAND * len(ordered))
    spans = (high - low for low, high in zip(ordered, ordered[most - 1 :], strict=False))
    return len(ordered) >= FEWEST_RATINGS and min(spans) <= BAND


def stated_rules(design: Design) -> list[str]:
    """The rules in words, for an ethics board and for the report."""
    rules = design.exclusions
    stated = ["did not finish"]
    if rules.failed_checks and design.checks:
        stated.append("rated a check item outside its accepted range")
    for asked in design.questions:
        if asked.accept:
            stated.append(f"did not answer “{asked.text}” with {' or '.join(asked.accept)}")
    if rules.speeding:
        stated.append(f"took a median of less than {rules.seconds_per_rating:g} s for a rating")
    if rules.straight_lining:
        stated.append(f"gave {SHARE_IN_BAND:.0%} of their ratings within {BAND} points")
    if rules.scripted:
        stated.append("had their sliders moved by a program")
    return stated
