import math

import pandas as pd
import pytest

from tests.support.language import plainly
from tropelab import api
from tropelab.systems.metaphor.lexicon import default_lexicon, feature_set
from tropelab.systems.metaphor.models import consensus


@pytest.fixture(scope="module")
def options(tiny_model, toy):
    return {"lm": tiny_model(), **toy}


def test_its_scores_are_the_weighted_sum_that_the_docs_state(options, toy):
    model, words = api.load_model("consensus", **options), ["a7", "a120"]
    table = pd.DataFrame({"item": "a1 n2", "candidate": words})
    shares = plainly(options["lm"])

    def odds(prompt, answers=words):
        first, second = shares(prompt, answers)
        return math.log(first / second)

    def gap(model, table=table):
        first, second = api.score(model, table).table["score"]
        return first - second

    cosine = api.load_model("baseline", **toy)
    yes = [odds(f"{consensus.VERDICTS}Metaphor: a1 n2\n{word}:", ["yes", "no"]) for word in words]
    expected = (
        2.6 * odds(f'{consensus.READINGS}"a1 n2": the n2 is')
        - 1.7 * odds(consensus.READINGS + consensus.NO_METAPHOR)
        + 5.3 * (yes[0] - yes[1])
        + 104 * gap(cosine)
        - 39 * gap(cosine, table.assign(item="a1 a1"))
    )
    assert gap(model) == pytest.approx(expected, abs=1e-2)


def test_it_proposes_by_those_scores_whatever_else_is_in_the_batch(options):
    model = api.load_model("consensus", **options)
    reading, _ = api.interpret(model, ["a1 n2", "n3 is a n4"], top=20)
    words, scores = zip(*((best.word, best.score) for best in reading.candidates), strict=True)
    assert 12 <= len(set(words)) == len(words) <= 14
    assert "a1" not in words
    assert words == tuple(best.word for best in api.interpret(model, "a1 n2", 20)[0].candidates)
    table = pd.DataFrame({"item": "a1 n2", "candidate": words})
    assert api.score(model, table).table["score"].tolist() == pytest.approx(scores, abs=1e-2)


def test_the_default_lists_have_adjectives_in_one_spelling():
    assert {"flimsy", "blond", "gray"} <= set(default_lexicon())
    unwanted = {"tactic", "mechanic", "faced", "feeling", "blonde", "grey", "sizeable"}
    assert not unwanted & {*default_lexicon(), *feature_set(None)}
