"""Choices between two systems: a Bradley-Terry mixed model, with a side effect and ties.

Each choice has a row for each of its systems, whose rating is 100 for a win, 50 for a tie and 0 for
a loss. So a system's mean rating is the percentage that it wins.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from tropelab.errors import counted
from tropelab.statistics import logit
from tropelab.statistics.contrasts import ALPHA
from tropelab.statistics.covariates import Slope
from tropelab.statistics.estimates import Estimate, Fitter, Method, Model, Tick
from tropelab.statistics.logit.effects import Term
from tropelab.statistics.logit.joint import NO_FIT, Joint, Layout, cautions, observed, rivals, tries
from tropelab.statistics.logit.laplace import NoFit
from tropelab.statistics.outcome import Outcome
from tropelab.statistics.pairs import FEWEST, GROUPS, Pair, Unanswerable, by_system
from tropelab.tables.ratings.choices import EVEN, WIN
from tropelab.tables.ratings.scale import Scale
lazy from tropelab.charts import Picture
lazy from tropelab.statistics.analyses import Analysis
lazy from tropelab.statistics.logit.plots import wins_figure

ONE_ORDER = (
    "Each two systems stand in one order only, so a liking for one side cannot be estimated. If "
    "that is how they were shown, it is part of the difference."
)
ALWAYS = (
    "One system won every choice, so the log-odds have no finite estimate. The sign test counts "
    "each item once or, if there is only one, each participant."
)
CIRCULAR = (
    "The choices contradict any single order of strength, so each pair of systems has a model of "
    "its own choices alone."
)
OVERSTATED = (
    "Where two systems' own choices favour the stronger one clearly less than the model of all "
    "systems expects, that pair has a model of its own choices alone."
)
MISFIT = 0.005  # How seldom, at most, choices that do follow one order are taken to contradict it.


class Choices(Outcome):
    response = "pair"
    unit, model_unit, noun = "percentage points", "log-odds", "choice"
    has_sides = True
    size_heading, mean_heading, mean_sign = "Wins", "Won", "%"
    higher, lower = "chosen more often", "chosen less often"
    r_code = (files(logit) / "refit.R").read_text(encoding="utf-8")

    def prepared(self, ratings: pd.DataFrame, covariates: Sequence[str]) -> pd.DataFrame:
        """A covariate counts by how far a candidate's is above its rival's."""
        leads = {}
        for name in covariates:
            is_number = pd.api.types.is_numeric_dtype(ratings[name])
            values = ratings[name] if is_number else ratings[name].cat.codes.astype(float)
            leads[name] = 2 * values - values.groupby(ratings["rating_id"]).transform("sum")
            if not is_number and leads[name].any():
                raise Unanswerable(f"{name} must be a number to be controlled for in choices")
        return ratings.assign(**leads)

    def pair(self, reference: str, system: str, first: pd.DataFrame, second: pd.DataFrame) -> Pair:
        met = first[first["opponent"] == system], second[second["opponent"] == reference]
        return Pair.of(reference, system, *met)

    def fitter(self, ratings: pd.DataFrame, covariates: Sequence[str], tick: Tick) -> Fitter:
        own = ratings.groupby("system", observed=True)
        counts, names = own[list(GROUPS)].nunique(), pd.Index(list(own.groups))
        ends = (names.get_indexer(pd.Index(ratings[each])) for each in ("system", "opponent"))
        matches = np.zeros((len(names), len(names)))
        np.maximum.at(matches, tuple(ends), ratings["rating"].to_numpy(float))
        company = rivals(list(names), matches)
        linked = dict(zip(names, connected_components(matches)[1], strict=True))

        @cache
        def joint(systems: tuple[str, ...]) -> Joint | None:
            among = ratings["system"].isin(systems) & ratings["opponent"].isin(systems)
            try:
                return Joint(_layout(ratings[among], systems), covariates, tick)
            except NoFit:
                return None

        @cache
        def misfits(systems: tuple[str, ...]) -> dict[frozenset[str], str]:
            found = joint(systems) if len(systems) > 2 else None
            return _misfits(found) if found else {}

        def fit(pair: Pair) -> Estimate:
            if linked[pair.system] != linked[pair.reference]:
                raise Unanswerable("they never met, and no chain of opponents links them")
            pair.require_each({group: counts[group].to_dict() for group in GROUPS})
            if pair.system not in (systems := company[pair.reference]):
                return self._observed(pair, covariates)
            notes = []
            if why := misfits(systems).get(frozenset((pair.reference, pair.system))):
                if pair.rows.empty:
                    raise Unanswerable("they never met, and the choices follow no single order")
                pair.require_each(
                    {group: dict.fromkeys(systems, pair.levels(group)) for group in GROUPS}
                )
                systems, notes = (pair.reference, pair.system), [why]
            is_open = len(systems) > 2 or np.ptp(pair.ratings[pair.is_second])
            if not is_open or (found := joint(systems)) is None:
                return self._observed(pair, covariates)

            def in_points(lead: float) -> float:
                """With the sides balanced."""
                return (found.expected(lead) - found.expected(-lead)) / 2

            model = _with_side(found)
            model = replace(model, notes=[*notes, *model.notes])
            return found.estimate(pair, model, in_points, lambda: self._plain(pair, covariates))

        return fit

    def _plain(self, pair: Pair, covariates: Sequence[str]) -> Estimate:
        return replace(observed(pair, covariates, NO_FIT), in_points=self.in_points)

    def _observed(self, pair: Pair, covariates: Sequence[str]) -> Estimate:
        if pair.rows.empty:
            raise Unanswerable("they never met, and the other choices give no finite estimate")
        if np.ptp(own := pair.ratings[pair.is_second]):
            pair.require_enough()
            found = self._plain(pair, covariates)
        elif own[0] == EVEN:
            raise Unanswerable("every choice between them was a tie")
        elif pair.rows[list(covariates)].to_numpy().any():
            winner = pair.system if own[0] == WIN else pair.reference
            raise Unanswerable(f"{winner} always won, so no covariate can be controlled for")
        else:
            model = Model("sign test", notes=[ALWAYS, *cautions(pair.rows)], method=Method.SIGN)
            found = Estimate(2 * (own[0] - EVEN), 1, tries(pair), model, self.in_points)
        if pair.rows["is_second"][pair.is_second].nunique() == 1:
            found.model.notes.append(ONE_ORDER)
        return found

    def method(self) -> str:
        return (
            "a Bradley-Terry mixed model with a category for any ties and, where both orders "
            "occur, an effect of the side, "
            "fitted by Laplace's approximation, and a t-test whose standard error is robust to any "
            "dependence within items and participants, such as among the pairs of one ranking. A "
            "share of wins is the one that the model expects, with a tie as half a win"
        )

    def in_points(self, difference: float) -> float:
        return difference / 2

    def shown(self, size: float, places: int) -> str:
        share = min(max(EVEN + size, 0), WIN)
        if 0 < share < WIN:  # Rounding must not make it always or never.
            share = min(max(share, 10**-places), WIN - 10**-places)
        return f"{share:.{places}f}%"

    def lead(
        self, system: str, reference: str, size: float, places: int, scale: Scale | None
    ) -> str:
        return (
            f"{system} wins an estimated {self.shown(size, places)} of its pairs with {reference}"
        )

    def gap(self, system: str, size: float, places: int) -> str:
        return f"{system} wins an estimated {self.shown(size, places)} of their pairs"

    def as_given(self, system: str, reference: str, difference: float, places: int) -> str:
        return f"{system} won {self.shown(self.in_points(difference), places)} of their own pairs"

    def how_counted(self, ratings: pd.DataFrame) -> list[str]:
        ties = ratings.loc[ratings["rating"] == EVEN, "rating_id"].nunique()
        choices = counted(ratings["rating_id"].nunique(), "choice")
        told = f"A tie counts as half a win, and {ties:,} of the {choices} ended in one."
        return [told] if ties else []

    def pictures(self, ratings: pd.DataFrame, main: Analysis, scale: Scale) -> Iterator[Picture]:
        shows = "The percentage of its choices that a row's system won against a column's."
        caption = " ".join([shows, *self.how_counted(ratings)])
        yield Picture("distributions", "wins", caption, wins_figure(ratings, main.ranked))


def _layout(ratings: pd.DataFrame, names: tuple[str, ...]) -> Layout:
    """The model is of the second system's rating."""
    index, notes = pd.Index(names), []
    is_second = ratings["is_second"].to_numpy(bool)
    orders = set(
        map(tuple, ratings.loc[is_second, ["system", "opponent"]].drop_duplicates().values)
    )
    if not any(order[::-1] in orders for order in orders):
        # Turning every other choice of a pair round leaves the side with no effect.
        turn = ratings.groupby(["system", "opponent"], observed=True).cumcount()
        is_second = is_second ^ (turn.to_numpy() % 2 == 1)
        notes.append(ONE_ORDER)
    rows = ratings[is_second]
    picks = np.transpose([index.get_indexer(pd.Index(rows[n])) for n in ("opponent", "system")])
    terms = [Term(by_system(group), group, picks, (-1, 1)) for group in GROUPS]
    if not notes:
        terms.append(Term("participant:side", "participant", 0 * picks[:, :1]))
    columns = np.eye(len(names))[picks[:, 1]] - np.eye(len(names))[picks[:, 0]]
    values = rows["rating"].to_numpy(float)
    response = "choice ~ system" if notes else "choice ~ side + system"
    return Layout(rows, list(names), columns, values, terms, response, notes)


def _misfits(found: Joint) -> dict[frozenset[str], str]:
    """The pairs that their own choices take out of the model, and why."""
    items, departures = found.layout.rows["item"], {}
    columns = dict(zip(found.layout.systems, found.layout.columns.T, strict=True))
    pairs = list(combinations(sorted(columns, key=found.strengths.__getitem__), 2))
    for weaker, stronger in pairs:
        marks = columns[stronger] * abs(columns[weaker])
        if items[marks != 0].nunique() >= FEWEST["item"]:
            with suppress(Unanswerable):
                departures[frozenset((weaker, stronger))] = found.departure(marks)
    if any(each.p * len(departures) < MISFIT for each in departures.values()):
        return dict.fromkeys(map(frozenset, pairs), CIRCULAR)
    short = (pair for pair, each in departures.items() if each.estimate < 0 and each.p < ALPHA)
    return dict.fromkeys(short, OVERSTATED)


def _with_side(found: Joint) -> Model:
    """The liking for the second place is minus the mean of the thresholds."""
    count = len(found.fit.thresholds)
    se = float(found.fit.covariance[-count:, -count:].mean() ** 0.5)
    if ONE_ORDER in found.model.notes:
        return found.model
    return replace(
        found.model,
        slopes=[Slope("side", -float(found.fit.thresholds.mean()), se), *found.model.slopes],
    )


OUTCOME = Choices()
