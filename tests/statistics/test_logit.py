"""The fitter behind scales and choices, and what becomes of answers that it cannot fit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from tests.support.ratings import on_a_scale, ranked, simulated
from tropelab import api
from tropelab.statistics.clusters import Clusters
from tropelab.statistics.logit import effects
from tropelab.statistics.logit.effects import Term
from tropelab.statistics.logit.laplace import Likelihood, Problem, fit

THREE = simulated(systems=3, ranks=1)
SCALE, CHOICES = on_a_scale(THREE), ranked(THREE)


def contrasts(table, **options):
    options |= {"response": "scale"} if "rating" in table else {}
    return api.analyze(table, **options).to_dict()["analyses"][0]["contrasts"]


def problem(is_free):
    systems = pd.factorize(SCALE["system"])[0][:, None]
    terms = [
        Term("", g, picks) for g in ("item", "participant") for picks in (0 * systems, systems)
    ]
    levels = {group: pd.factorize(SCALE[group])[0] for group in ("item", "participant")}
    columns = np.eye(3)[systems.ravel(), 1:]
    return Problem(SCALE["rating"].to_numpy() - 1, columns, levels, terms, is_free)


@pytest.mark.parametrize("most", [0, np.inf])
def test_the_gradient_is_the_likelihoods(monkeypatch, most):
    monkeypatch.setattr(effects, "MOST_DENSE_WORK", most)
    likelihood = Likelihood(problem([True] * 4), lambda: None)
    at = likelihood.start() + 0.2
    expected = optimize.approx_fprime(at, lambda x: likelihood(x)[0], 1e-6)
    assert likelihood(at)[1] == pytest.approx(expected, abs=2e-3)


def test_without_random_effects_it_is_an_ordered_logit():
    plain = problem([False] * 4)
    ours = fit(plain)
    theirs = OrderedModel(plain.categories, plain.columns, distr="logit").fit(
        method="newton", disp=0
    )
    assert ours.slopes == pytest.approx(theirs.params[:2], abs=1e-3)
    assert np.diag(ours.covariance)[:2] ** 0.5 == pytest.approx(theirs.bse[:2], rel=1e-3)


def test_a_large_tables_determinant_changes_little_and_is_named(monkeypatch):
    exact = contrasts(SCALE)[0]
    monkeypatch.setattr(effects, "MOST_DENSE_WORK", 0)
    blocks = contrasts(SCALE)[0]
    assert [blocks["estimate"], blocks["t"]] == pytest.approx(
        [exact["estimate"], exact["t"]], rel=0.03
    )
    assert "block by block" in blocks["notes"][0]


def test_with_one_item_the_clustered_error_is_the_t_tests():
    values = np.random.default_rng(0).normal(size=12)
    rows = pd.DataFrame({"item": "one", "participant": range(12)})
    error = Clusters(rows).error(np.full(12, 1 / 12), values - values.mean())
    assert error == pytest.approx((stats.sem(values), 11))


@pytest.mark.parametrize(("items", "people", "of_people"), [(10, 10, 0), (30, 8, 1), (30, 8, 10)])
def test_the_clustered_test_keeps_its_level_with_few_raters(items, people, of_people):
    """`of_people` is what they add to the mean's variance, where the noise adds 1."""
    rows = pd.DataFrame(np.ndindex(items, people), columns=["item", "participant"])
    clusters, dice = Clusters(rows), np.random.default_rng(0)
    tables = dice.normal(0, len(rows) ** 0.5, (3000, items, people))
    tables += dice.normal(0, (of_people * people) ** 0.5, (3000, 1, people))
    se, df = np.transpose([clusters.error_of_mean(table.ravel()) for table in tables])
    # In a balanced table the mean is independent of its estimated error.
    chances = 2 * stats.norm.sf(stats.t.isf(0.025, df) * se / (1 + of_people) ** 0.5)
    assert chances.mean() == pytest.approx(0.05, abs=0.009)


@settings(max_examples=4, deadline=None)
@given(st.integers(0, 1000))
def test_neither_the_reference_nor_the_rows_order_nor_the_points_names_change_a_test(seed):
    table = on_a_scale(simulated(systems=3, ranks=1, participants=12, seed=seed))
    other = table.sample(frac=1, random_state=seed).assign(
        rating=lambda t: t["rating"].replace(5, 6)
    )
    first, second = contrasts(table)[0], contrasts(other, reference="sys1")[0]
    assert [first["estimate"], first["se"]] == pytest.approx(
        [-second["estimate"], second["se"]], abs=5e-3
    )


def test_the_model_expects_about_what_was_observed():
    means = SCALE.groupby("system")["rating"].mean()
    assert contrasts(SCALE)[0]["difference"] == pytest.approx(
        means["sys1"] - means["sys0"], abs=0.05
    )
    met = CHOICES.query("first != 'sys2' and second != 'sys2'")
    won = 100 * (met["choice"] == "sys1").mean()
    assert 50 + contrasts(met)[0]["difference"] == pytest.approx(won, abs=2)
    assert "on the 7-point scale" in api.analyze(SCALE, response="scale", scale=(1, 7)).findings[0]


def test_saying_each_choice_again_on_its_page_buys_no_certainty():
    again = pd.concat([CHOICES, CHOICES.rename(columns={"first": "second", "second": "first"})])
    once, twice = contrasts(CHOICES)[0], contrasts(again)[0]
    assert twice["t"] == pytest.approx(once["t"], rel=0.08)


def test_a_liking_for_one_side_is_not_a_systems_merit():
    random = np.random.default_rng(1)
    table = pd.DataFrame({"participant": np.arange(900) % 30, "item": np.arange(900) // 30})
    is_turned = random.random(900) < 0.15
    table["first"], table["second"] = np.where(is_turned, "b", "a"), np.where(is_turned, "a", "b")
    table["choice"] = table["second"].where(random.random(900) < 0.8, table["first"])
    (contrast,) = contrasts(table)
    assert (table["choice"] == "b").mean() > 0.68
    assert not contrast["clear"]
    assert contrast["slopes"][0]["estimate"] == pytest.approx(np.log(4), abs=0.3)


def test_with_one_order_the_side_is_said_to_be_part_of_the_difference():
    assert "part of the difference" in contrasts(CHOICES.query("first < second"))[0]["notes"][0]


def test_a_system_that_always_wins_gets_a_sign_test_and_the_others_a_model():
    has_it = (CHOICES["first"] == "sys2") | (CHOICES["second"] == "sys2")
    table = CHOICES.assign(choice=CHOICES["choice"].mask(has_it, "sys2"))
    rest, winner, _ = contrasts(table)
    assert (rest["method"], winner["method"], winner["estimate"]) == ("model", "sign", None)
    assert (winner["difference"], winner["p"]) == (
        50,
        pytest.approx(stats.binomtest(20, 20).pvalue),
    )
    assert "sys2 wins an estimated 100.0% of its pairs with sys0" in api.analyze(table).findings[0]


def test_a_system_at_the_top_of_the_scale_gets_its_observed_difference():
    table = SCALE.assign(rating=SCALE["rating"].mask(SCALE["system"] == "sys2", 5))
    top = contrasts(table)[1]
    assert (top["method"], top["estimate"], top["clear"]) == ("plain", None, True)
    assert top["difference"] == pytest.approx(5 - table.query("system == 'sys0'")["rating"].mean())


def test_systems_that_never_meet_are_compared_through_others_or_not_at_all():
    chain = CHOICES.query("first == 'sys1' or second == 'sys1'")
    assert (
        "sys0 never met sys2, so that rests on their other opponents"
        in api.analyze(chain).findings[0]
    )
    pair = CHOICES.query("first != 'sys2' and second != 'sys2'")
    islands = pd.concat([pair, pair.replace({"sys0": "x", "sys1": "y"})])
    assert [c["untested"] is None for c in contrasts(islands)] == [True, *[False] * 4, True]


def crowd(wins, seed=0, turned=0.5):
    """`wins` has the chance that the second of two named systems wins."""
    random, rows = np.random.default_rng(seed), []
    for n in range(200):
        for (a, b), chance in wins.items():
            order = (b, a) if random.random() < turned else (a, b)
            rows.append((n % 20, n // 10, *order, b if random.random() < chance else a))
    return pd.DataFrame(rows, columns=["participant", "item", "first", "second", "choice"])


def test_choices_that_go_in_a_circle_are_compared_pair_by_pair():
    table = crowd({("a", "b"): 0.25, ("b", "c"): 0.25, ("a", "c"): 0.8})
    b, c, _ = contrasts(table, margin=10)
    assert [b["difference"], c["difference"]] == pytest.approx([-25, 30], abs=7)
    assert (b["equivalent"], "single order" in b["notes"][0]) == (False, True)


@pytest.mark.parametrize(
    ("choices", "share"), [("b", "100.0%"), ("ab", "50.0%"), ("bbbaa", "60.0%"), ("aaabb", None)]
)
def test_a_verdict_that_its_own_choices_do_not_show_says_so_at_once(choices, share):
    own = crowd({("a", "b"): 1}).iloc[: len(choices)].assign(choice=list(choices))
    own["item"] = [0, 0, 0, 1, 2][: len(choices)]  # Most items favour the other system.
    table = pd.concat([crowd({("a", "c"): 0.25, ("c", "b"): 0.25}), own])
    (finding,) = api.analyze(table, reference="a").findings
    assert ("b was chosen less often only in the model" in finding) == bool(share)
    assert (f"b won {share} of their own pairs" if share else "only on average") in finding


@pytest.mark.parametrize("reference", ["low", "steady"])
def test_a_lead_that_only_the_ordinal_model_gives_is_marked_for_any_pair(reference, blank_figures):
    dice = np.random.default_rng(0)
    odds = {"low": [2, 3, 4, 5, 6], "steady": [5, 7] + [6] * 30, "split": [1, 7, 7, 7]}
    rows = [(p, i, s, dice.choice(odds[s])) for p in range(20) for i in range(15) for s in odds]
    table = pd.DataFrame(rows, columns=["participant", "item", "system", "rating"])
    report = api.analyze(table, response="scale", reference=reference)
    told = "split leads steady only in the model: the plain mean of "
    assert told in report.findings[0]
    assert told in report.files["table.tex"].decode()
    assert "so their order may differ" in report.files["table.tex"].decode()
    assert report.files["report.html"].decode().count("(only in the model)") == 1


def test_a_share_of_wins_comes_with_its_ties(blank_figures):
    table = crowd({("a", "b"): 0.2})
    assert "tie" not in api.analyze(table).findings[0]
    table.loc[table.index[::2], "choice"] = "tie"
    report = api.analyze(table)
    told = f"half a win, and {len(table[::2])} of the {len(table)} choices ended in one"
    assert told in report.findings[0]
    assert report.files["table.tex"].decode().count(told) == 2


def test_a_lead_that_only_a_covariate_gives_says_so_in_its_first_sentence():
    table = simulated(systems=2, ranks=1, effect=-10)
    length = np.random.default_rng(0).normal(2 * (table["system"] == "sys1"))
    table = table.assign(length=length, rating=table["rating"] / 2 + 5 * length + 25)
    (finding,) = api.analyze(table, covariate="length").findings
    assert "lower than sys0 only in the model (95% CI" in finding
    means = table.groupby("system")["rating"].mean()
    assert f"less that of sys0, is {means['sys1'] - means['sys0']:+.1f} points" in finding


def test_a_chain_in_one_order_is_fitted():
    table = crowd({("a", "b"): 0.65, ("b", "c"): 0.65}, turned=0)
    assert [c["method"] for c in contrasts(table)] == ["model"] * 3


def test_choices_with_one_outcome_show_nothing():
    as_exported = {"exclusion_reason": "", "simulated": False}  # Its sides are those shown.
    table = crowd({("a", "b"): 0.5}, turned=0.1).assign(**as_exported)
    assert (
        "every choice between them was a tie"
        in contrasts(table.assign(choice="tie"))[0]["untested"]
    )
    assert not contrasts(table.assign(choice=table["first"]))[0]["clear"]
    assert not contrasts(
        table.assign(choice=table["first"].mask(table.index == 0, table["second"]))
    )[0]["clear"]


def test_one_loss_never_makes_a_sure_winner_surer():
    table = crowd({("a", "b"): 1})
    (sure,), (nearly,) = contrasts(table), contrasts(table.assign(choice=["a", *["b"] * 199]))
    assert nearly["p"] >= 0.999 * sure["p"] or nearly["method"] == "model"


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.booleans())
def test_no_small_table_gives_a_huge_number_or_an_interval_that_contradicts_p(seed, is_chosen):
    random = np.random.default_rng(seed)
    sizes = random.integers([2, 1, 1], [4, 7, 7]).tolist()
    table = simulated(*sizes, each=sizes[2], ranks=1, effect=random.choice([0, 30]), seed=seed)
    table = ranked(table, tie=random.choice([0, 9])) if is_chosen else on_a_scale(table, (45, 70))
    for c in contrasts(table):
        if c["p"] is not None:
            assert abs(c["estimate"] or 0) < 25
            assert (c["p"] < 0.05) == (c["difference_low"] * c["difference_high"] > 0)


def test_few_and_mostly_unanimous_choices_give_no_huge_log_odds():
    people = [  # Each page's item, its first system and the choice.
        "0ba 1ba 2ba 3ab 4bb 5aa 6aa 7aa",
        "8ba 9aa 10bb 11ab 12ab 13bb 14aa 15bb",
        "16bb 17aa 18ba 19ba 20ab 21aa 22ba 23ab",
        "24aa 25aa 26ba 27ba 28ba 29ba 30ab 31aa",
        "7ba 26aa 18aa 32ba 10aa 25ba 6ba 29ab",
        "24ba 17ba 11bb 15ab 22aa 14ba 33aa 3bb",
        "28aa 23bb 34aa 21ba 13aa 8ab 35aa 2aa",
    ]
    rows = [
        (person, page[:-2], page[-2], "a" if page[-2] == "b" else "b", page[-1])
        for person, pages in enumerate(people)
        for page in pages.split()
    ]
    table = pd.DataFrame(rows, columns=["participant", "item", "first", "second", "choice"])
    (contrast,) = api.analyze(table, reference="b").to_dict()["analyses"][0]["contrasts"]
    assert (contrast["method"], contrast["estimate"]) == ("plain", None)
    assert contrast["difference"] == pytest.approx(100 * 39 / 56 - 50, abs=2)


def counted_choices(results):
    """`results` has, for two named systems, how many of 100 choices each won. The rest are ties."""
    random, rows = np.random.default_rng(0), []
    for (a, b), (of_a, of_b) in results.items():
        choices = random.permutation([a] * of_a + [b] * of_b + ["tie"] * (100 - of_a - of_b))
        rows += [(n % 10, n // 10, *random.permutation([a, b]), c) for n, c in enumerate(choices)]
    return pd.DataFrame(rows, columns=["participant", "item", "first", "second", "choice"])


def test_a_common_opponent_does_not_part_two_systems_that_are_even_with_each_other():
    table = counted_choices({("a", "b"): (3, 3), ("a", "c"): (2, 2), ("b", "c"): (0, 24)})
    b, c, last = contrasts(table)
    assert [b["clear"], c["clear"], last["clear"]] == [False, False, True]
    assert (b["systems"], "own choices alone" in b["notes"][0]) == (2, True)


def test_no_interval_of_a_difference_leaves_the_scale():
    rows = [(p, i, "a", 5) for p in range(4) for i in range(3)]
    rows += [(p, i, "b", 1 + (i == 0)) for p in range(4) for i in range(3)]
    table = pd.DataFrame(rows, columns=["participant", "item", "system", "rating"])
    (found,) = contrasts(table)
    assert [found["difference"], found["difference_low"]] == pytest.approx([-11 / 3, -4])


def test_the_interval_of_a_share_near_100_is_at_least_as_long_as_for_independent_choices():
    means = api.analyze(counted_choices({("a", "b"): (99, 1)})).to_dict()["analyses"][0]["means"]
    independent = stats.binomtest(99, 100).proportion_ci(method="wilson")
    assert 90 < means[0]["ci_low"] < 100 * independent.low


def test_the_standard_error_stays_exact_with_very_wide_random_effects():
    """R's script, which integrates on a fine grid, gives 0.896."""
    table = counted_choices({("a", "b"): (3, 3), ("a", "c"): (2, 2), ("b", "c"): (0, 24)})
    assert contrasts(table)[1]["se"] == pytest.approx(0.896, rel=0.01)
