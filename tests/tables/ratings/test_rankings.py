from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tropelab import api
from tropelab.planning.pilot import pilot_of


def ranks():
    """Four systems, of which "d" is liked best. Close likings share a rank."""
    dice = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([range(8), range(10), list("abcd")])
    table = keys.to_frame(index=False, name=["participant", "item", "system"])
    liking = (dice.normal(size=len(table)) + (table["system"] == "d")).round()
    by_page = liking.groupby([table["participant"], table["item"]])
    return table.assign(rank=by_page.rank(method="min", ascending=False).astype(int))


def pairs(order):
    rows = [
        (*page, a.system, b.system, "tie" if a.rank == b.rank else min(a, b, key=rank).system)
        for page, own in ranks().groupby(["participant", "item"])
        for a, b in combinations(sorted(own.itertuples(), key=order), 2)
    ]
    return pd.DataFrame(rows, columns=["participant", "item", "first", "second", "choice"])


def rank(row):
    return row.rank


def numbers(report):
    return [c[key] for c in report.to_dict()["analyses"][0]["contrasts"] for key in ("p", "se")]


def test_ranks_give_what_their_pairs_give():
    expected, report = (
        api.analyze(pairs(lambda row: row.system)),
        api.analyze(ranks(), response="ranking"),
    )
    assert "d wins" in expected.findings[0]
    assert numbers(report) == pytest.approx(numbers(expected))
    assert "1 as the best rank" in report.notes[0]


@pytest.mark.parametrize("order", [rank, lambda row: -row.rank])
def test_choices_in_the_order_of_the_answer_are_refused(order):
    with pytest.raises(api.UserError, match="the table names the winner there"):
        api.analyze(pairs(order))


def test_ranks_are_never_taken_for_ratings_in_silence():
    with pytest.raises(api.UserError, match='give the response "ranking"'):
        api.analyze(ranks())
    (note, *_) = api.read_ratings(ranks(), column={"rating": "rank"}).notes
    assert "a higher number is better" in note
    with pytest.raises(api.UserError, match='ranks "a" for this item in row 0 too'):
        api.analyze(pd.concat([ranks(), ranks()]), response="ranking")


@pytest.mark.parametrize("as_scores", [lambda rank: 6 - rank, lambda rank: 33 * rank - 32])
def test_scores_are_not_taken_for_ranks(as_scores):
    with pytest.raises(api.UserError, match="if they are scores"):
        api.analyze(ranks().assign(rank=as_scores(ranks()["rank"])), response="ranking")


def test_ranks_have_no_side_so_the_systems_names_hardly_matter():
    renamed = ranks().replace({"system": {"a": "z", "c": "A"}})
    first, second = (
        next(c for c in found["analyses"][0]["contrasts"] if c["system"] == "d")
        for table in (ranks(), renamed)
        for found in [api.analyze(table, response="ranking", reference="b").to_dict()]
    )
    assert "side" not in first["formula"]
    assert first["difference"] == pytest.approx(second["difference"], rel=0.02)


def test_a_pilot_of_rankings_with_ties_is_planned_as_rankings():
    pilot = pilot_of(api.read_ratings(ranks(), response="ranking"))
    assert (pilot.pages.response, pilot.pages.shown, pilot.items_per_participant) == (
        "ranking",
        4,
        10,
    )
