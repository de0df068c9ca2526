"""`generate` keeps stored candidates until a system's version is raised.

So when a system's answers change here, raise its `version`, and then pin both anew.
"""

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.support.helpers import ROOT
from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.metaphor.lexicon import default_lexicon, describe, feature_set
from tropelab.systems.options import parse_options, systems

SHARK = ROOT / "tropelab" / "examples" / "shark" / "shark-and-dolphin.csv"
# A system's version, and its best two candidates for each phrase.
PINNED = {
    "baseline": (2, [("a58", 0.4911), ("a66", 0.4713), ("a136", 0.5237), ("a102", 0.514)]),
    "chat": (
        1,
        [
            ("hard", 1.089e-05),
            ("industrial", 1.012e-05),
            ("hard", 1.09e-05),
            ("industrial", 1.012e-05),
        ],
    ),
    "consensus": (1, [("a106", 26.92), ("a103", -5.339), ("a102", 21.27), ("a121", 12.45)]),
    "discrete": (
        1,
        [("vicious", 0.6579), ("quick", 0.3289), ("vicious", 0.6579), ("quick", 0.3289)],
    ),
    "joint": (2, [("a66", 0.01425), ("a40", 0.01423), ("a102", 0.01851), ("a121", 0.01599)]),
    "l1": (2, [("a19", 0.06385), ("a120", 0.06271), ("a102", 0.09965), ("a121", 0.08153)]),
    "lm": (2, [("hard", 0.4029), ("industrial", 0.3504), ("hard", 0.4052), ("industrial", 0.3447)]),
    "typicality": (
        2,
        [("hard", 0.4178), ("industrial", 0.3669), ("hard", 0.4182), ("industrial", 0.3488)],
    ),
}
# A default list's hash, and the versions of the systems that choose from it.
PINNED_WORDS = {
    "lexicon": (
        "5d3632a4aa9fb2ad",
        {"baseline": 2, "l1": 2, "joint": 2, "chat": 1, "consensus": 1},
    ),
    "features": ("1899e78f9bb6d589", {"lm": 2, "typicality": 2}),
}


@pytest.fixture(scope="module")
def fixed_model(tiny_model, tmp_path_factory):
    """Its weights do not depend on how a version of transformers initialises them."""
    network, random = AutoModelForCausalLM.from_pretrained(tiny_model()), np.random.default_rng(0)
    for _, weights in sorted(network.named_parameters()):
        weights.data = torch.tensor(random.normal(0, 0.5, weights.shape), dtype=torch.float32)
    network.save_pretrained(folder := tmp_path_factory.mktemp("fixed"))
    AutoTokenizer.from_pretrained(tiny_model()).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("name", [name for name, kind in systems().items() if kind.proposes])
def test_a_systems_answers_change_only_with_its_version(name, toy, fixed_model, lexicon):
    system, options = systems()[name], {"lm": fixed_model, "states": SHARK, "lexicon": lexicon}
    options["adjectives"] = True
    phrases = ["John is a shark", "John is a dolphin"]
    if "vectors" in system.model_fields:
        options, phrases = options | toy, ["a1 n1", "n2 is a n3"]
    model = api.load_model(name, **{k: v for k, v in options.items() if k in system.model_fields})
    found = [
        (best.word, best.score)
        for reading in api.interpret(model, phrases, top=2)
        for best in reading.candidates
    ]
    version, answers = PINNED[name]
    assert (system.version, found) == (
        version,
        [(word, pytest.approx(score, rel=1e-3)) for word, score in answers],
    )


@pytest.mark.parametrize(
    ("name", "words"), [("lexicon", default_lexicon), ("features", lambda: feature_set(None))]
)
def test_a_default_list_of_words_changes_only_with_its_systems_versions(name, words):
    digest, versions = PINNED_WORDS[name]
    assert describe(words(), name)["lexicon_hash"][:16] == digest
    assert {system: systems()[system].version for system in versions} == versions


def test_other_systems_options_are_named_and_left(caplog):
    options = parse_options({"model": "baseline", "sigma1": 2, "projections": 7, "lm": "x"})
    assert options == parse_options({"model": "baseline", "projections": 7})
    assert caplog.messages == ['Not options of baseline, and so not used: "sigma1", "lm"']


@pytest.mark.parametrize("name", systems())
def test_an_option_that_no_system_has_is_an_error(name):
    with pytest.raises(UserError, match="sigma3"):
        parse_options({"model": name, "states": str(SHARK), "sigma3": 1})
