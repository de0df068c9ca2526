import numpy as np
import pytest

from tests.support.language import PROMPT, WORDS, logs, plainly
from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.backends import tree


@pytest.mark.parametrize(
    ("family", "config"),
    [
        ("bloom", {}),
        ("mamba", {}),
        ("gpt_neo", {"window_size": 4}),
        ("gpt_neo", {"window_size": 256}),
        ("lfm2", {"num_key_value_heads": 2}),
        ("rwkv", {}),
        ("mpt", {}),
    ],
)
def test_a_model_that_cannot_take_a_token_tree_is_still_exact(tiny_model, lexicon, family, config):
    folder = tiny_model(family, **config)
    model = api.load_model("lm", lm=folder, lexicon=lexicon)
    model.language.log_probabilities("very " * 60 + "much so", ["busy"])  # A tree with no branch.
    assert logs(model, "Workers are ants") == pytest.approx(
        np.log(plainly(folder)(PROMPT)), abs=1e-3
    )
    assert not model.language.trees.takes_tree(1)


def test_a_sliding_window_is_exact_for_prompts_within_and_beyond_it(tiny_model, lexicon):
    folder = tiny_model("mistral", sliding_window=40, num_key_value_heads=2)
    model, shares = api.load_model("lm", lm=folder, lexicon=lexicon), plainly(folder)
    assert model.language.trees.takes_tree(1)
    for repeats in (0, 100, 29, 0):
        prompt = "So " + "very " * repeats + PROMPT
        found = model.language.log_probabilities(prompt, WORDS).log_softmax(0)
        assert found.tolist() == pytest.approx(np.log(shares(prompt)), abs=1e-3)


def test_a_tree_may_take_several_passes(tiny_model, lexicon, monkeypatch):
    monkeypatch.setattr(tree, "TOKENS_AT_ONCE", 3)
    model = api.load_model("lm", lm=tiny_model(), lexicon=lexicon)
    expected = np.log(plainly(tiny_model())(PROMPT))
    assert logs(model, "Workers are ants") == pytest.approx(expected, abs=1e-3)


def test_a_model_that_reads_ahead_is_refused(tiny_model):
    with pytest.raises(UserError, match="needs a causal model"):
        api.load_model("lm", lm=tiny_model("bert"))
