import numpy as np
import pytest
import torch
from scipy.spatial.distance import jensenshannon

from tests.support.helpers import REAL, SHARED, command, command_json, flags, needs_shared
from tropelab import api
from tropelab.api import NOMINAL_METAPHORS
from tropelab.errors import UserError
from tropelab.systems.metaphor.integral import listener
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.metaphor.words import Words
from tropelab.systems.tuning.against_model import compare
from tropelab.systems.tuning.against_ratings import tune
from tropelab.tables.formats.source import Source
from tropelab.tables.items import item_table, items_of

ITEMS = [api.ItemRow(f"n{k} is a n{k + 20}") for k in range(12)]


def test_the_integrals_gradient_is_its_slope():
    projected = torch.tensor(np.random.default_rng(0).normal(0, 1, (20, 30)))
    sigmas = torch.tensor([0.3, 0.5], dtype=torch.float64, requires_grad=True)
    (gradient,) = torch.autograd.grad(listener(projected, *sigmas)[0].sum(), sigmas)
    for found, step in zip(gradient, torch.eye(2) * 1e-3, strict=True):
        above, below = (listener(projected, *(sigmas + s))[0].sum().item() for s in (step, -step))
        assert found.item() == pytest.approx((above - below) / 2e-3, rel=1e-2)


def test_the_measures_of_agreement_equal_scipys(toy):
    models = [api.load_model("l1", sigma1=s, sigma2=2, projections=500, **toy) for s in (0.5, 5)]
    row, *controls = compare(*models, ITEMS, [], 2, 1).rows
    pairs = [
        [
            {best.word: best.score for best in api.interpret(m, [item], 500)[0].candidates}
            for m in models
        ]
        for item in ITEMS
    ]
    aligned = [(list(a.values()), [b[word] for word in a]) for a, b in pairs]
    assert row.pearson_r == pytest.approx(np.mean([np.corrcoef(*p)[0, 1] for p in aligned]))
    assert row.jensen_shannon == pytest.approx(
        np.mean([jensenshannon(*p, 2) ** 2 for p in aligned])
    )
    for k in (1, 3, 5):
        common = [len({*list(a)[:k]} & {*list(b)[:k]}) for a, b in pairs]
        assert row.k_agreement[k] == pytest.approx(np.mean(common))
        assert row.share_with_common_word[k] == pytest.approx(np.mean(np.array(common) > 0))
    assert [control.name for control in controls] == ["topic alone", "vehicle alone"]


def test_lambda_is_recovered_by_gradient_and_scored_on_other_items(tiny_model, tmp_path):
    (tmp_path / "few.txt").write_text("red\nbig\nsad\nold\nhot\nshy\nwet\nnew")
    ours, theirs = (
        api.load_model("typicality", lm=tiny_model(), lexicon=tmp_path / "few.txt", rationality=r)
        for r in (2, 0.6)
    )
    result = compare(ours, theirs, ITEMS, ["rationality"], 3, 1)
    assert [fold["rationality"] for fold in result.by_fold] == pytest.approx([0.6] * 3, rel=0.02)
    given, tuned, *_ = result.rows
    assert tuned.jensen_shannon < 1e-4 < given.jensen_shannon


def ratings_from(model, noise=0.0):
    random, ratings = np.random.default_rng(0), {}
    for item in ITEMS:
        words = [f"a{k}" for k in random.choice(150, random.integers(3, 9), replace=False)]
        scorer = model.prepare([Metaphor.read(item.text)], Words.of([words]))
        values = scorer(**model.parameters()).values[0].cpu().numpy()
        values += random.normal(0, noise, len(words))
        ratings[item] = dict(zip(words, values.tolist(), strict=True))
    return ratings


def test_tuning_finds_the_sigma_behind_the_ratings(toy):
    ratings = ratings_from(api.load_model("l1", sigma1=0.5, sigma2=1.5, **toy))
    result = tune(api.load_model("l1", sigma1=0.5, **toy), ratings, ["sigma2"], 3, 1)
    assert result.parameters == pytest.approx({"sigma2": 1.5}, rel=0.05)
    assert result.rho_before < result.rho_held_out == pytest.approx(1, abs=0.01)


def test_an_items_ratings_never_reach_the_fold_that_scores_it(toy):
    model = api.load_model("l1", sigma1=0.5, **toy)
    ratings = ratings_from(api.load_model("l1", sigma1=0.5, sigma2=1.5, **toy), noise=0.1)
    changed = ratings | {ITEMS[0]: {word: -mean for word, mean in ratings[ITEMS[0]].items()}}
    before, after = (tune(model, r, ["sigma2"], 3, 1).by_fold for r in (ratings, changed))
    assert sum(a == b for a, b in zip(before, after, strict=True)) == 1


@needs_shared
@pytest.mark.parametrize(
    ("model", "sigma", "rho"), [("l1", 0.1, 0.2), ("l1", 1, 0.37), ("baseline", 1, 0.43)]
)
def test_agreement_with_the_2019_ratings(model, sigma, rho):
    options = flags({"model": model, "sigma1": sigma, "sigma2": sigma})
    ratings = SHARED / "metaphor-study" / "ratings.csv"
    result = command_json("tune", "--ratings", ratings, *options, *REAL, "--fit")
    assert (result["pairs"], result["rho_before"]) == (436, pytest.approx(rho, abs=0.01))


def test_the_commands_print_their_tables(toy, tmp_path):
    (tmp_path / "items.txt").write_text("\n".join(item.text for item in ITEMS))
    options = ["--items", tmp_path / "items.txt", "--folds", 2, "--utterances", 5, *flags(toy)]
    out = command("compare_models", "l1", "baseline", *options)
    assert all(row in out for row in ("l1, tuned", "topic alone", "vehicle alone", "--sigma1"))
    assert command("tune", "--model", "l1", "--against", "baseline", *options) == out
    with pytest.raises(UserError, match='l1 can fit "sigma1", "sigma2"'):
        command("compare_models", "l1", "baseline", *options, "--fit", "rationality")


def test_the_shipped_metaphors_are_84_distinct_readable_ones():
    items = items_of(item_table(Source.open(NOMINAL_METAPHORS)))
    assert len({Metaphor.read(item.text).source for item in items}) >= 84


def test_items_can_be_narrowed_to_the_least_conventional(toy, tmp_path):
    (tmp_path / "items.csv").write_text("item,COCA\na1 n1,900\na2 n2,0\na3 n3,12\na4 n4,3\n")
    options = ["--items", tmp_path / "items.csv", "--model", "baseline", *flags(toy)]
    narrow = ["--least-conventional", 2, "--frequency-column", "coca"]
    results = command_json("interpret", *options, *narrow)["results"]
    assert [result["item"] for result in results] == ["a2 n2", "a4 n4"]
    for count, message in (('"1,200"', "two ways"), ("1.200", "two ways"), ("", "missing")):
        (tmp_path / "items.csv").write_text(f"item,coca\na1 n1,{count}\na2 n2,40\n")
        with pytest.raises(UserError, match=f"row 2, column coca: .*{message}"):
            command("interpret", *options, *narrow)
