import math

import numpy as np
import pytest

from tests.support.helpers import command, command_json, exported, from_hub
from tests.support.language import PROMPT, WORDS, logs, plainly
from tropelab import api
from tropelab.errors import UserError
from tropelab.systems.metaphor import prompts
from tropelab.systems.metaphor.models import typicality
from tropelab.systems.metaphor.phrases import Metaphor
from tropelab.systems.options import parse_options


@pytest.mark.parametrize("name", ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_lm_and_typicality_equal_a_plain_computation(name, lexicon, monkeypatch):
    monkeypatch.setattr(typicality, "ALTERNATIVES", ["a lion", "a thief", "ice"])
    shares = plainly(from_hub(name))
    lm = api.load_model("lm", lm=name, lexicon=lexicon)
    assert logs(lm, "Workers are ants") == pytest.approx(np.log(shares(PROMPT)), abs=1e-3)
    assert lm.language.trees.takes_tree(1)
    stopped = api.load_model("lm", lm=name, lexicon=lexicon, full_stop=True)
    expected = shares("Fiery temper. This means that the temper is", ending=".")
    assert logs(stopped, "fiery temper") == pytest.approx(np.log(expected), abs=1e-3)

    model = api.load_model("typicality", lm=name, lexicon=lexicon, rationality=3)
    rivals = sum(shares(prompt) ** 3 for prompt in model.alternatives)
    for phrase, topic, vehicle, is_rival in [
        ("Workers are ants", "Workers are", "Ants are", False),
        ("fiery temper", "The temper is", "Something fiery is", False),
        ("Time is a thief", "Time is", "A thief is", True),
    ]:
        said = shares(vehicle) ** 3
        expected = shares(topic) * said / (rivals if is_rival else rivals + said)
        assert logs(model, phrase) == pytest.approx(np.log(expected / expected.sum()), abs=1e-3)


def test_changing_either_noun_changes_the_typicality_answer(small_model, lexicon):
    model = api.load_model("typicality", lm=small_model, lexicon=lexicon)
    first, *others = (
        np.exp(logs(model, phrase))
        for phrase in ("Workers are ants", "Lawyers are ants", "Workers are volcanoes")
    )
    assert all(abs(first - other).sum() > 0.05 for other in others)


def test_a_metaphors_own_words_are_not_proposed(tiny_model, lexicon):
    (reading,) = api.interpret(
        api.load_model("lm", lm=tiny_model(), lexicon=lexicon), "Hard truth", 99
    )
    assert {best.word for best in reading.candidates} == set(WORDS) - {"hard"}
    assert sum(best.score for best in reading.candidates) == pytest.approx(1)


def test_a_prompt_that_is_too_long_fails_only_its_item(tiny_model, lexicon):
    model = api.load_model("lm", lm=tiny_model(), lexicon=lexicon)
    long, short = api.interpret(model, ["Life is a " + "long " * 1000 + "road", "hard truth"])
    assert ("cannot take" in long.problem, short.problem) == (True, "")


@pytest.mark.parametrize(
    ("phrase", "reading", "vehicle"),
    [
        ("Workers are ants.", "workers are", "Ants are"),
        ("My lawyer is a shark", "my lawyer is", "A shark is"),
        ("Words were poison", "words are", "Poison is"),
        ("Juliet is the sun", "Juliet is", "The sun is"),
        ("Teachers are children", "teachers are", "Children are"),
        ("Life is a box of chocolates", "life is", "A box of chocolates is"),
        ("ageless rhythms", "the rhythms are", None),
        ("toxic politics", "the politics is", None),
        ("Wooden people", "the people are", None),
    ],
)
def test_prompts_agree_in_number(phrase, reading, vehicle):
    options, metaphor = parse_options({"model": "lm"}), Metaphor.read(phrase)
    assert prompts.reading(options.prompt, metaphor).endswith(f". This means that {reading}")
    noun = prompts.vehicle(metaphor)
    assert (noun and prompts.about(options.noun_prompt, noun)) == vehicle


def test_a_prompt_with_an_unknown_placeholder_is_refused():
    with pytest.raises(UserError, match=r"prompt: write it with \{is\}, \{metaphor\}, \{topic\}"):
        api.load_model("lm", prompt="{phrase} means")


def test_joint_is_l1_times_a_prior(tiny_model, toy):
    weights = {"reading_weight": 0.5, "commonness_weight": -0.2, "similarity_weight": 3}
    joint = api.load_model("joint", lm=tiny_model(), source_weight=0, **weights, **toy)
    same = {"sigma1": joint.options.sigma1, "sigma2": joint.options.sigma2, **toy}
    found, l1, cosine = (
        {best.word: best.score for best in api.interpret(model, "a1 n1", 100)[0].candidates}
        for model in (joint, api.load_model("l1", **same), api.load_model("baseline", **toy))
    )
    words, shares = list(found), plainly(tiny_model())
    expected = np.array([l1[word] * math.exp(3 * cosine[word]) for word in words])
    expected *= shares("A1 n1. This means that the n1 is", words) ** 0.5
    expected *= shares("This means that it is", words) ** -0.2
    assert list(found.values()) == pytest.approx(expected / expected.sum(), rel=1e-3)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("model", ["lm", "typicality", "joint"])
def test_a_study_file_gives_what_interpret_gives(study_file, tiny_model, toy, model):
    options = {"model": model, "lm": tiny_model(), **toy}
    table = "[systems.ours]\n" + "\n".join(f'{key} = "{value}"' for key, value in options.items())
    command("load_study", study_file(table, ["a1 n1", "n2 is a n3"], systems=()))
    command("generate", "trial")
    arguments = [f"--{key}={value}" for key, value in options.items()]
    results = command_json("interpret", "a1 n1", "n2 is a n3", "--top", 2, *arguments)["results"]
    expected = [best["word"] for result in results for best in result["candidates"]]
    assert [row["candidate"] for row in exported("trial", "--candidates")] == expected
