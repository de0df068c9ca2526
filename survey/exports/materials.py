"""What the tables say about items and candidates, with the other columns that they came with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from survey.design.scorers import scorers_of, stored_scorers
from survey.models import Candidate, Scorer, Study
from survey.models.scores import score_key
from tropelab.tables.formats.workbook import Numeral
from tropelab.tables.text import free_heading, heading_key
from tropelab.tables.write import Row

CANDIDATE_COLUMNS = ("item", "system", "rank", "candidate", "score", "shared", "dropped")
OF_ITEMS = ("context", "group", "condition", "target", "source")


class Proposal(NamedTuple):
    item: int
    system: str
    rank: int
    text: str
    score: float | None
    carried: dict[str, str] | None


class Materials:
    def __init__(self, study: Study) -> None:
        self.items = {item.id: item for item in study.items.all()}
        candidates = Candidate.objects.filter(item__study=study)
        fields = ("id", "item", "system__name", "rank", "text", "score", "carried")
        rows = candidates.order_by("item__position", "system", "rank").values_list(*fields)
        self.candidates = {id: Proposal(*values) for id, *values in rows}
        self.renamed: dict[str, str] = {}  # Uploaded columns, whose name a scored one had first.
        if names := [scorer.name for scorer in stored_scorers(study)]:
            scores = self._scores(scorers_of(study))
            self._make_way_for(names)
            for id, each in self.candidates.items():
                self.candidates[id] = each._replace(carried=(each.carried or {}) | scores[id])
        items = self.items.values()
        self._own = [name for name in OF_ITEMS if any(getattr(item, name) for item in items)]
        self._of_items = sorted({key for item in items for key in item.carried})
        self._of_candidates = sorted({k for c in self.candidates.values() for k in c.carried or ()})

    def _scores(self, scorers: list[Scorer]) -> dict[int, dict[str, str]]:
        """By candidate and column."""
        rows = {id: item.row for id, item in self.items.items()}
        scores: dict[int, dict[str, str]] = defaultdict(dict)
        for scorer in scorers:
            values = dict(scorer.scores.exclude(value=None).values_list("key", "value"))
            columns = scorer.columns()
            for id, each in self.candidates.items():
                if (key := score_key(rows[each.item], each.text, columns)) in values:
                    scores[id][scorer.name] = Numeral(values[key])
        return scores

    def _make_way_for(self, names: list[str]) -> None:
        """A plan may name a scored column, so no later upload takes that name."""
        tables = [item.carried for item in self.items.values()]
        tables += [each.carried for each in self.candidates.values() if each.carried]
        uploaded = {key for cells in tables for key in cells}
        scored = set(map(heading_key, names))
        for key in sorted(uploaded):
            if heading_key(key) in scored:
                taken = [*names, *uploaded, *self.renamed.values()]
                self.renamed[key] = free_heading(key, "uploaded_", taken)
        for cells in tables:
            for key in self.renamed.keys() & cells.keys():
                cells[self.renamed[key]] = cells.pop(key)

    def header(self, columns: Sequence[str], candidates: Iterable[str] = ("",)) -> list[str]:
        """After `columns`, the items' others and then, for each of these prefixes, a candidate's.

        A heading that is taken gets "item_" or "candidate_" before it.
        """
        header = [*columns, *self._own]
        others = [("item_", key) for key in self._of_items]
        others += [("candidate_", side + key) for side in candidates for key in self._of_candidates]
        for prefix, heading in others:
            header.append(free_heading(heading, prefix, [*header, "criteria"]))
        return header

    def cells(self, item_id: int, *candidates: int) -> list[str]:
        """For the columns that `header` adds."""
        item = self.items[item_id]
        cells = [getattr(item, name) for name in self._own]
        cells += [item.carried.get(key, "") for key in self._of_items]
        for id in candidates:
            carried = self.candidates[id].carried or {}
            cells += [carried.get(key, "") for key in self._of_candidates]
        return cells


def candidate_rows(study: Study) -> Iterator[Row]:
    known = Materials(study)
    yield known.header(CANDIDATE_COLUMNS)
    counts = Counter((each.item, each.text) for each in known.candidates.values())
    for id, (item_id, system, rank, text, score, _) in known.candidates.items():
        item, is_shared = known.items[item_id], counts[item_id, text] > 1
        yield (
            item.text,
            system,
            rank,
            text,
            score,
            is_shared,
            item.dropped,
            *known.cells(item_id, id),
        )
