"""Whether a draft has what its planned analysis needs, before anyone is paid."""

from survey.exports.further import headings_of
from survey.exports.materials import Materials
from survey.models import Study
from survey.pages.script import Script
from survey.responses.base import About
from tropelab.errors import Message, UserError
from tropelab.statistics.options import Options
from tropelab.tables.ratings.codebook import RATING_COLUMNS
from tropelab.tables.ratings.shapes import FURTHER


def review_analysis(study: Study, script: Script) -> list[str]:
    design = script.design
    obstacles: list[str] = []
    planned = design.analysis.options
    if planned == Options():
        return []
    if not design.needs_candidates:
        return [Message.about("analysis.contrasts", "a study of typed answers compares nothing")]
    for key in ("covariate", "by", "metric"):
        try:
            _try_columns(study, script, key)
        except UserError as error:
            obstacles.append(Message.about(f"analysis.{key}", str(error)))
    spans = {
        each.name: len(list(each.possible(1))) - 1 if each.about is About.EACH else 50
        for each in design.asked
        if each.outcome
    }
    try:
        planned.check_margins(spans)
    except UserError as error:
        obstacles.append(Message.about("analysis.margin", str(error)))
    return obstacles


def _try_columns(study: Study, script: Script, key: str) -> None:
    """Reads the cells of the candidates that will be shown, as the analysis will."""
    options = Options().but(**{key: getattr(script.design.analysis, key)})
    if not (headings := headings_of(study, options)):
        return
    import pandas as pd

    from tropelab.statistics.columns import take_columns

    known, is_chosen = Materials(study), bool(script.design.asking(About.ALL))
    if is_chosen and "rank" in headings.values():
        raise UserError("choices are between the systems' best candidates, so all have rank 1")
    if is_chosen and options.by and headings[options.by] in (*known.of_candidates, "position"):
        raise UserError(
            "a choice has two candidates, so only an item's or a person's column can be its factor"
        )
    shown = {id for item in script.items.values() for id in item.candidates}
    numbered = enumerate(known.candidates.items(), 2)
    rows = {row: known.cells(each.item, id) for row, (id, each) in numbered if id in shown}
    header = known.header(list(RATING_COLUMNS))[len(RATING_COLUMNS) :]
    cells = pd.DataFrame(list(rows.values()), columns=header)
    for name, heading in headings.items():
        if heading in cells and rows:
            table = pd.DataFrame({FURTHER + name: cells[heading], "row": list(rows), "rating": 0})
            table = table.assign(exclusion_reason="", criterion="", rating_id=table["row"])
            table = table.assign(opponent="") if is_chosen else table
            own = Options().but(**{key: name})
            take_columns(table, own, "the export of candidates", [])
