"""Whether a draft has what its planned analysis needs, before anyone is paid."""

lazy import pandas as pd

from survey.design.scorers import is_current, stored_scorers
from survey.design.spec import ANSWER, Design
from survey.exports.further import OF_PAGES, headings_of
from survey.exports.materials import Materials
from survey.models import Study
from survey.pages.script import Script
from survey.responses.base import About
from tropelab.errors import Message, UserError, counted, quote
from tropelab.statistics.options import COLUMN_KEYS, MOST_LEVELS, NAMES, Options
from tropelab.tables.ratings.choices import EVEN
from tropelab.tables.ratings.codebook import RATING_COLUMNS
from tropelab.tables.ratings.shapes import FURTHER
lazy from tropelab.statistics.columns import take_columns
lazy from tropelab.statistics.covariates import Covariates


def of_scored_columns(study: Study) -> list[str]:
    if not (scorers := stored_scorers(study)):
        return []
    warnings = [
        f"the study no longer has the criterion and instructions that {scorer} was judged by, so "
        f"that column is left out; to renew it, repeat its score command with --name "
        f"{quote(scorer.name)}"
        for scorer in scorers
        if not is_current(scorer, study.design)
    ]
    return warnings + [
        f"{quote(name)} is the name of a model's scores, so the uploaded column is {quote(other)}"
        for name, other in Materials(study).renamed.items()
    ]


def review_analysis(
    study: Study, script: Script, obstacles: list[str], warnings: list[str]
) -> None:
    design = script.design
    planned = design.analysis.options
    if planned == Options():
        return
    if not design.needs_candidates:
        key = next(name for name in NAMES if planned.told(name) != Options().told(name))
        problem = "a study of typed answers compares nothing"
        obstacles.append(Message.about(f"analysis.{key}", problem))
        return
    for key in COLUMN_KEYS:
        try:
            _try_columns(study, script, key, warnings)
        except UserError as error:
            obstacles.append(Message.about(f"analysis.{key}", str(error)))
    spans = {each.name: each.span or EVEN for each in design.compared}
    try:
        planned.check_margins(spans)
    except UserError as error:
        obstacles.append(Message.about("analysis.margin", str(error)))


def _try_columns(study: Study, script: Script, key: str, warnings: list[str]) -> None:
    options = Options().but(**{key: getattr(script.design.analysis, key)})
    has_candidates = any(item.candidates for item in script.items.values())
    for name, heading in headings_of(study, options).items():
        if heading in OF_PAGES or heading.startswith(ANSWER):
            if problem := _unfit(script.design, key, heading):
                raise UserError(f"{quote(name)} {problem}")
        elif has_candidates and (empty := _try_cells(study, script, key, name, heading)):
            problem = f"{quote(name)} is empty for {counted(empty, 'candidate')}"
            warnings.append(Message.about(f"analysis.{key}", problem))


def _unfit(design: Design, key: str, heading: str) -> str:
    """For a column whose cells only participants will fill."""
    is_chosen = bool(design.asking(About.ALL))
    if key == "metric":
        return "is no score of the candidates"
    if heading == "rank" and design.shown_per_system == 1:
        return "is always 1, since each system shows one candidate"
    if key == "covariate":
        is_of_both = heading != "position" and not design.asking(About.EACH)
        return "is the same for both sides of a choice" if is_of_both else ""
    levels = {"trial": design.items_per_participant, "rank": design.shown_per_system}
    levels |= {ANSWER + each.name: len(each.accept or each.choices) for each in design.questions}
    if 2 <= levels.get(heading, 0) <= MOST_LEVELS or (heading == "position" and not is_chosen):
        return ""
    return f"will not have 2 to {MOST_LEVELS} fixed values for the answers that are analysed"


def _try_cells(study: Study, script: Script, key: str, name: str, heading: str) -> int:
    """Reads the shown candidates' cells as the analysis will, and gives how many are empty."""
    known, design = Materials(study), script.design
    shown = {id for item in script.items.values() for id in item.candidates}
    place = known.header(list(RATING_COLUMNS)).index(heading) - len(RATING_COLUMNS)
    rows = [
        (row, each.item, each.system, known.cells(each.item, id)[place])
        for row, (id, each) in enumerate(known.candidates.items(), 2)
        if id in shown
    ]
    table = pd.DataFrame(rows, columns=["row", "rating_id", "system", FURTHER + name])
    table = table.assign(rating=0, exclusion_reason="", criterion="")
    # An item's candidates stand for the sides of its choices.
    kinds = [table.assign(opponent="")] if design.asking(About.ALL) else []
    kinds += [table.assign(opponent=None)] if design.asking(About.EACH) else []
    options = Options().but(**{key: name})
    read, names = take_columns(
        pd.concat(kinds, ignore_index=True), options, "the export of candidates", []
    )
    if key == "covariate":
        column = names[name]
        Covariates.of(read, [column], pd.get_dummies(read["system"]).to_numpy(float))
        if (
            design.asking(About.ALL)
            and read[column].dtype != float
            and (read.groupby("rating_id")[column].nunique() > 1).any()
        ):
            raise UserError(f"{quote(name)} must be a number to be controlled for in choices")
    return sum(not cell for *_, cell in rows)
