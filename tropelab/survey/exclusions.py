"""What a finished visit is flagged for, and whether the study's rules exclude it."""

from statistics import median

from tropelab.survey.models import Rating, Trial, Visit
from tropelab.survey.script import Kind, Script, Step
from tropelab.tables.ratings import FAILED_CHECK

SPEEDING = "speeding"
STRAIGHT_LINING = "straight-lining"
SCRIPTED = "scripted input"
NO_SCRIPT = "no JavaScript"  # A careful person's browser, or a program that posts forms.
SCREENED_OUT = "screened out by a question"
FLAG_SEPARATOR = "; "

# Straight-lining: at least this many ratings, and this share of them within a band this wide.
FEWEST_RATINGS, SHARE_IN_BAND, BAND = 8, 0.95, 4


def judge(script: Script, visit: Visit) -> None:
    """Sets the visit's `passed_check`, `flags` and `exclusion`."""
    rules = script.design.exclusions
    fields = ("step", "seconds", "focus_losses", "scripted", "answers")
    trials = list(Trial.objects.filter(visit=visit.id).values_list(*fields, named=True))
    pages = [(Step(*visit.plan[trial.step]), trial) for trial in trials]
    values = sorted(Rating.objects.filter(trial__visit=visit.id).values_list("value", flat=True))
    timed = [(step, trial) for step, trial in pages if step.kind == Kind.ITEM and trial.seconds > 0]
    paces = [trial.seconds / len(step.sliders) for step, trial in timed]
    found = {
        SPEEDING: bool(paces) and median(paces) < rules.seconds_per_rating,
        STRAIGHT_LINING: _within_band(values),
        SCRIPTED: any(trial.scripted for trial in trials),
        NO_SCRIPT: all(trial.focus_losses is None for trial in trials),
    }
    visit.flags = FLAG_SEPARATOR.join(flag for flag, is_found in found.items() if is_found)
    visit.passed_check = all(
        script.example(step).accepts(text, value)
        for step, trial in pages
        if step.kind == Kind.CHECK
        for text, value in trial.answers.items()
    )
    screened_out = any(
        script.questions[column].accept and answer not in script.questions[column].accept
        for step, trial in pages
        if step.kind == Kind.QUESTIONS
        for column, answer in (trial.answers or {}).items()
    )
    reasons = {
        FAILED_CHECK: rules.failed_checks and not visit.passed_check,
        SCREENED_OUT: screened_out,
        SPEEDING: rules.speeding and found[SPEEDING],
        STRAIGHT_LINING: rules.straight_lining and found[STRAIGHT_LINING],
        SCRIPTED: rules.scripted and found[SCRIPTED],
    }
    visit.exclusion = next((reason for reason, applies in reasons.items() if applies), "")


def _within_band(ordered: list[int]) -> bool:
    most = round(SHARE_IN_BAND * len(ordered))
    spans = (high - low for low, high in zip(ordered, ordered[most - 1 :], strict=False))
    return len(ordered) >= FEWEST_RATINGS and min(spans) <= BAND


def stated_rules(script: Script) -> list[str]:
    """The rules in words, for an ethics board and for the report."""
    rules = script.design.exclusions
    stated = ["did not finish"]
    if rules.failed_checks and script.design.checks:
        stated.append("rated a check item outside its accepted range")
    for asked in script.design.questions:
        if asked.accept:
            stated.append(f"did not answer “{asked.text}” with {' or '.join(asked.accept)}")
    if rules.speeding:
        stated.append(f"took a median of less than {rules.seconds_per_rating:g} s for a rating")
    if rules.straight_lining:
        stated.append(f"gave {SHARE_IN_BAND:.0%} of their ratings within {BAND} points")
    if rules.scripted:
        stated.append("had their sliders moved by a program")
    return stated
