"""The facts that the Human Evaluation Datasheet (Shimorina and Belz, 2022) asks for.

Each has the sheet's number for its question. What Tropelab cannot know is left blank.
"""

from tropelab.display import Grid
from tropelab.report.methods import OTHER_TESTS, analysed
from tropelab.statistics.analyses import included
from tropelab.statistics.estimates import Method
from tropelab.statistics.reliability import candidate_keys
from tropelab.statistics.results import Criterion, Results

BEFORE = {
    "1.1": "The paper",
    "1.2": "Where the materials are",
    "1.3": "Who filled this in",
    "2.1": "The systems' input",
    "2.2": "Their output",
    "2.3": "Their task",
    "2.4": "Language of the input",
    "2.5": "Language of the output",
    "3.1.1": "Outputs evaluated for each system",
    "3.1.2": "How those were chosen",
    "3.1.3": "Statistical power",
    "3.2.1": "Number of evaluators",
    "3.2.2": "Kind of evaluators, and their pay",
    "3.2.3": "Recruiting",
    "3.2.4": "Training and practice",
    "3.2.5": "What else is known of them",
    "3.3.1": "Preregistration",
    "3.3.2": "How answers were collected",
    "3.3.3": "Quality assurance",
    "3.3.4": "What evaluators saw",
    "3.3.5": "Timing",
    "3.3.6": "Questions and feedback",
    "3.3.7": "Where they worked",
    "3.3.8": "Conditions there",
}
OF_A_CRITERION = {
    "4.1.1": "Type of quality",
    "4.1.2": "Aspect of the output",
    "4.1.3": "Frame of reference",
    "4.2.1": "Objective or subjective",
    "4.2.2": "Absolute or relative",
    "4.2.3": "Intrinsic or extrinsic",
    "4.3.1": "Its name for evaluators",
    "4.3.2": "Its definition for them",
    "4.3.3": "Size of the scale",
    "4.3.4": "Its values",
    "4.3.5": "How it was shown",
    "4.3.6": "The task, if there was no scale",
    "4.3.7": "The question, word for word",
    "4.3.8": "Form of the response",
    "4.3.9": "How answers were summed up",
    "4.3.10": "Effect size and significance",
    "4.3.11": "Agreement",
}
AFTER = {
    "5.1": "Ethics approval",
    "5.2": "Personal data",
    "5.3": "Special categories of data",
    "5.4": "Impact assessments",
}


def datasheet(results: Results) -> Grid:
    data, study = results.data, results.data.study
    who = "SIMULATED participants" if data.simulated else "participants"
    known = {"3.2.1": f"{analysed(data):,} {who} in the main analysis."}
    if results.criteria:
        known["3.1.1"] = _outputs(results)
    known |= study.datasheet if study else {}
    rows = [["Question", "Criterion", "About", "Answer"]]
    rows += [[number, "", about, known.get(number, "")] for number, about in BEFORE.items()]
    of_criteria = {each.name: _of_criterion(each) for each in results.criteria}
    for tally in results.tallies:
        of_criteria[tally.criterion] = {"4.3.9": "Each item's answers were counted."}
    for name, own in of_criteria.items():
        told = own | (study.instruments[name] if study else {})
        rows += [[n, name, about, told.get(n, "")] for n, about in OF_A_CRITERION.items()]
    return Grid(rows + [[number, "", about, ""] for number, about in AFTER.items()], 4)


def _outputs(results: Results) -> str:
    counts = []
    for criterion in results.criteria:
        ratings = included(criterion.data.ratings)
        distinct = ratings.drop_duplicates(["system", *candidate_keys(ratings)])
        counts += distinct.groupby("system", observed=True).size().tolist()
    return (
        f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
    )


def _of_criterion(criterion: Criterion) -> dict[str, str]:
    outcome, scale = criterion.outcome, criterion.data.given_scale
    known = {"4.3.9": "The share of its choices that each system won, with a tie as half a win."}
    if not outcome.has_sides:
        known = {"4.3.9": "Each system's mean rating."}
        if scale:
            known["4.3.4"] = f"{scale.low:g} to {scale.high:g}"
        if scale and (criterion.data.study or outcome.model_unit):
            known["4.3.3"] = f"{scale.high - scale.low + 1:g}"
    else:
        known["4.2.2"] = "Relative."
    used = {contrast.model.method for contrast in criterion.main.tested}
    ways = {Method.MODEL: outcome.method()} | OTHER_TESTS
    if told := [f"Pairs of systems were compared with {ways[way]}." for way in ways if way in used]:
        known["4.3.10"] = " ".join(told)
    if agreement := criterion.reliability:
        known["4.3.11"] = (
            f"Between evaluators, Krippendorff's α (interval) was {agreement.alpha:.2f}."
        )
    return known
