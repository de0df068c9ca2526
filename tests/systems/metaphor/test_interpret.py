import csv
import json
import math
from collections import defaultdict

import numpy as np
import pytest

from tests.support.helpers import (
    REAL,
    WORDS,
    command,
    command_json,
    flags,
    needs_shared,
    run,
)
from tests.support.quadrature import by_quadrature
from tropelab.api import interpret, load_model
from tropelab.errors import UserError
from tropelab.offensive import OFFENSIVE
from tropelab.systems.base import Unreadable
from tropelab.systems.metaphor.lexicon import default_lexicon, read_lexicon
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.tables.items import ItemRow


def toy_vectors(toy):
    with open(toy["vectors"]) as file:  # noqa: PTH123
        return {word: np.array(rest, dtype=float) for word, *rest in map(str.split, file)}


def nearest(vectors, point, words, count):
    def cosine(word):
        return vectors[word] @ point / np.linalg.norm(vectors[word]) / np.linalg.norm(point)

    return {word: cosine(word) for word in sorted(words, key=cosine, reverse=True)[:count]}


@needs_shared
def test_l1_matches_the_reference_probabilities():
    expected = defaultdict(dict)
    with (WORDS / "l1-expected.csv").open() as file:
        for source, target, word, probability in list(csv.reader(file))[1:]:
            expected[f"{source} {target}"][word] = math.log(float(probability))
    results = command_json("interpret", *expected, "--model", "l1", "--top", 100, *REAL)["results"]
    assert len(results) == 6
    for result in results:
        found = {best["word"]: math.log(best["score"]) for best in result["candidates"]}
        assert found == pytest.approx(expected[result["item"]], abs=1e-3)


@needs_shared
def test_three_metaphors_without_vectors_are_named_and_the_rest_go_on():
    items = WORDS / "adjective-noun-metaphors.txt"
    result = run("interpret", "--items", items, "--model", "l1", "--json", *REAL)
    assert result.returncode == 0
    assert len(json.loads(result.stdout)["results"]) == 881
    assert all(word in result.stderr for word in ("deeply-rooted", "hope-sapping", "pin-drop"))


@needs_shared
def test_the_norms_give_the_papers_adjectives():
    lexicon = read_lexicon(WORDS / "concreteness.csv")
    assert (len(lexicon), sum(rating > 3 for rating in lexicon.values())) == (6112, 1425)
    assert "null" in lexicon


def test_baseline_ranks_by_cosine_to_the_mean(toy):
    vectors = toy_vectors(toy)
    adjectives = [word for word in vectors if word[0] == "a" and word != "a5"]
    expected = nearest(vectors, vectors["a5"] + vectors["n1"], adjectives, 4)
    (result,) = command_json("interpret", "a5 n1", "--model", "baseline", "--top", 4, *flags(toy))[
        "results"
    ]
    assert [best["word"] for best in result["candidates"]] == list(expected)
    assert [best["score"] for best in result["candidates"]] == pytest.approx([*expected.values()])


@pytest.mark.parametrize(("source", "count"), [("a5", 12), ("a5", 500), ("n7", 12)])
def test_l1_follows_its_definition_also_when_the_lexicon_is_short(toy, source, count):
    vectors, lexicon = toy_vectors(toy), read_lexicon(toy["lexicon"])
    words, target = [word for word in lexicon if word != source], vectors["n1"]
    said = [source, *nearest(vectors, target, [w for w in words if lexicon[w] > 3], count)]
    projections = list(nearest(vectors, vectors[source] + target, words, count))
    offsets = np.array([vectors[word] - target for word in said])
    model = load_model("l1", utterances=count, projections=count, **toy)
    # The second item has other words of its own, so the rows of the batch differ in length.
    reading, _ = interpret(model, [ItemRow(f"{source} n1"), ItemRow("n2 n3")], 500)
    assert {best.word for best in reading.candidates} == set(projections)
    assert sum(best.score for best in reading.candidates) == pytest.approx(1)
    checked = reading.candidates[:6]
    logs, shifts = np.transpose(
        [
            by_quadrature(offsets @ vectors[c.word] / np.linalg.norm(vectors[c.word]), 0.1, 0.1)
            for c in checked
        ]
    )
    assert [math.log(c.score / checked[0].score) for c in checked] == pytest.approx(
        logs - logs[0], abs=1e-3
    )
    assert [c.shift for c in checked] == pytest.approx(shifts, abs=1e-4)


def test_an_answer_does_not_depend_on_the_other_items(toy):
    model = load_model("l1", **toy)
    items = [ItemRow(f"a{k} n{k}") for k in range(50)]
    together = list(interpret(model, items, 5))
    for item, expected in zip(items, together, strict=True):
        (alone,) = interpret(model, [item], 5)
        assert [c.word for c in alone.candidates] == [c.word for c in expected.candidates]
        assert alone.candidates[0].score == pytest.approx(expected.candidates[0].score, rel=1e-6)


def test_a_bad_item_is_skipped_with_its_reason(toy):
    out = command_json("interpret", "a1 n1", "a1 ghost", "word", "--model", "l1", *flags(toy))
    assert [result["item"] for result in out["results"]] == ["a1 n1"]
    assert 'no vector for "ghost"' in out["skipped"][0]["problem"]
    assert "target and source" in out["skipped"][1]["problem"]
    with pytest.raises(UserError, match="no item could be interpreted"):
        command("interpret", "a1 ghost", "--model", "l1", *flags(toy))


@pytest.mark.parametrize(
    ("phrase", "target", "source"),
    [
        ("fiery temper", "temper", "fiery"),
        ("a  fiery temper.", "temper", "fiery"),
        ("John’s fiery temper", "temper", "fiery"),
        ("Time is a thief", "Time", "thief"),
        ("Workers are ants!", "Workers", "ants"),
        ("My lawyer is an eel", "lawyer", "eel"),
        ("“The mind was a steel trap”", "mind", "steel trap"),
    ],
)
def test_a_phrase_is_read_by_its_form(phrase, target, source):
    assert Metaphor.read(phrase) == Metaphor(phrase, target, source)


def test_given_words_take_the_place_of_the_form():
    assert Metaphor.read("She devoured the book", "reading", "devour").source == "devour"
    assert Metaphor.read("Life is a box of chocolates", source="box").target == "Life"
    with pytest.raises(Unreadable):
        Metaphor.read("She devoured the book")


def test_the_default_lexicon_holds_adjectives_and_no_slurs():
    lexicon = default_lexicon()
    assert {"pervasive", "insidious", "calm", "fiery", "cold"} <= set(lexicon)
    assert not {"tarmac", "about", "faster", *OFFENSIVE} & set(lexicon)
    assert lexicon["fiery"] > 3 > lexicon["pervasive"]


def test_a_transformers_table_is_centred_and_scaled(small_model):
    model = load_model("baseline", vectors=small_model)
    vectors = model.adjectives.vectors
    assert vectors.mean(dim=0).abs().max() < 1e-9
    assert vectors.norm(dim=-1).mean().item() == pytest.approx(6)
    assert {len(model.vectors.tokens(word)) for word in model.lexicon} == {1}
    lower, capital = interpret(model, [ItemRow("icy stare"), ItemRow("Icy Stare")], 5)
    assert [c.word for c in lower.candidates] == [c.word for c in capital.candidates]
    assert {"snowy", "frozen", "chilly"} & {best.word for best in lower.candidates}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "l2"}, "there is no model"),
        ({"sigma1": "0"}, "sigma1"),
        ({"sigma1": "nan"}, "sigma1"),
        ({"vectors": "missing.txt"}, "cannot read missing.txt"),
        ({"vectors": "not a name"}, "neither a file"),
        ({"lexicon": "missing.csv"}, "cannot read missing.csv"),
    ],
)
def test_a_bad_option_is_explained(toy, options, message):
    with pytest.raises(UserError, match=message):
        command("interpret", "a1 n1", *flags({"model": "l1"} | toy | options))
