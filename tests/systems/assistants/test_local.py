from functools import partial

import pytest
import torch
import transformers

from tests.support.helpers import from_hub
from tests.support.language import WORDS, plainly
from tropelab import api
from tropelab.systems.assistants.base import Chat
from tropelab.systems.base import Unreadable

PROMPTS = ["Hello", "Say more about the sea and the sky, please.", "Why not?", "Count: 1 2 3 4 5 6"]
FLAN = "google/flan-t5-small"


def generated(folder, kind, prompts, steps):
    """By transformers alone, one prompt at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = getattr(transformers, kind).from_pretrained(folder)
    for prompt in prompts:
        given = tokenizer(prompt, return_tensors="pt")
        tokens = network.generate(**given, do_sample=False, max_new_tokens=steps)[0]
        start = 0 if network.config.is_encoder_decoder else given.input_ids.shape[1]
        yield tokenizer.decode(tokens[start:], skip_special_tokens=True)


@pytest.mark.parametrize(
    ("family", "config"),
    [
        ("gpt2", {}),
        ("mistral", {"sliding_window": 6, "num_key_value_heads": 2}),
        ("lfm2", {"num_key_value_heads": 2}),
    ],
)
def test_replies_in_a_batch_are_those_that_transformers_gives_alone(tiny_model, family, config):
    folder = tiny_model(family, **config)
    assistant = api.load_model("chat", lm=folder).assistant
    replies = assistant.replies([Chat(each, "Be brief.", " Well") for each in PROMPTS], 6, 0)
    texts = [f"system: Be brief.\nuser: {each}\nassistant: Well" for each in PROMPTS]
    assert [r.text for r in replies] == list(generated(folder, "AutoModelForCausalLM", texts, 6))


def test_an_encoder_decoder_writes_and_judges_as_transformers_does():
    prompts = [f"Translate to German: {each}" for each in PROMPTS]
    model = api.load_model("chat", lm=from_hub(FLAN), prompt="Translate to German: {item}")
    found = [reading.candidates[0].word for reading in api.interpret(model, PROMPTS)]
    assert found == list(generated(FLAN, "AutoModelForSeq2SeqLM", prompts, 256))

    assistant, module = model.assistant, model.assistant.network.module
    prompt, words = assistant.encode(Chat("Name a colour.")), ["red", "unyieldingly", "blue"]
    row = partial(torch.tensor, device=module.device)
    expected = {
        word: float((-module(row([prompt]), labels=row([t])).loss * len(t)).exp())
        for word, t in zip(words, assistant.spelled(words), strict=True)
    }
    (best,) = assistant.best_words([Chat("Name a colour.")], words, 3)
    assert {each.word: each.score for each in best} == pytest.approx(expected, rel=1e-3)
    judge = api.load_model("judge", lm=FLAN, question="Good?")
    known, unknown = judge.score([(api.ItemRow("a"), text) for text in ("Łódź {1}", "猫")])
    assert ("letters" in known.problem, "letters" in unknown.problem) == (False, True)


def test_sampling_is_seeded_for_each_item(tiny_model):
    def texts(items, **options):
        model = api.load_model("chat", lm=tiny_model(), temperature=1, **options)
        chats = [model._chat(api.ItemRow(item), number) for item in items for number in (0, 1)]
        return [reply.text for reply in model.assistant.replies(chats, 5, 1)]

    together = texts(PROMPTS)
    assert len(set(together)) == len(together)
    assert texts(PROMPTS[2:3]) == together[4:6]
    assert texts(PROMPTS[2:3], seed=2) != together[4:6]


def test_what_a_model_cannot_take_or_finish_is_marked_and_the_rest_goes_on(tiny_model):
    model = api.load_model("chat", lm=tiny_model(), max_tokens=3, prompt="{item} {Topic}")
    rows = [
        api.ItemRow(text, carried=(("topic", "x"),)) for text in ("a", "<|endoftext|>", "a " * 2000)
    ]
    problems = [reading.problem for reading in api.interpret(model, [*rows, "b"])]
    parts = [
        "cut off (max_tokens is 3)",
        "would steer",
        "the model takes 1,021",
        'nothing for "{Topic}"',
    ]
    assert all(part in problem for part, problem in zip(parts, problems, strict=True)), problems


def test_adjectives_are_the_likeliest_after_the_begun_reply(tiny_model, lexicon):
    model = api.load_model("chat", lm=tiny_model(), adjectives=True, lexicon=lexicon)
    prompt = (
        'user: What does the metaphor "hard times" mean? Answer with one adjective.\n'
        "assistant:It means that the times are"
    )
    shares = dict(zip(WORDS, plainly(tiny_model())(prompt), strict=True))
    del shares["hard"]
    (reading,) = api.interpret(model, "hard times", top=5)
    assert [best.word for best in reading.candidates] == sorted(shares, key=shares.get)[:-6:-1]


def test_a_judges_odds_are_the_models_own_after_a_long_shared_rubric(tiny_model):
    judge = api.load_model("judge", lm=tiny_model(), question="Is it good? " * 9, points=3)
    chats = [judge.chat_for(api.ItemRow(item), text) for item in "ab" for text in PROMPTS]
    shares = plainly(tiny_model())
    for chat, odds in zip(chats, judge.assistant.odds(chats, judge.digits), strict=True):
        expected = shares(f"user: {chat.user}\nassistant:{chat.begun}", judge.digits)
        assert [each / sum(odds) for each in odds] == pytest.approx(expected, abs=1e-4)
    (score,) = judge.score([(api.ItemRow("a"), "b")])
    assert (score.value, "would be an answer" in score.problem) == (None, True)


def test_precision_is_used_and_recorded(tiny_model, monkeypatch):
    assert api.load_model("chat", lm=tiny_model()).provenance["lm_precision"] == "float32"
    monkeypatch.setattr("tropelab.systems.backends.network.LARGE", 1000)
    model = api.load_model("chat", lm=tiny_model())
    assert model.provenance["lm_precision"] == "bfloat16"
    assert model.assistant.network.module.dtype == torch.bfloat16
    assert not isinstance(model.assistant.replies([Chat("a"), Chat("b c")], 2, 0)[0], Unreadable)


def test_a_model_without_a_chat_template_is_refused(small_model):
    with pytest.raises(api.UserError, match="no chat template"):
        api.load_model("chat", lm=small_model)
