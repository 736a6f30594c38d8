"""Greedy and beam search, against transformers.generate."""

import itertools
import re

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from greenroom.engine.cpu.sampler import CpuSampler
from greenroom.engine.engine import Engine
from greenroom.engine.load import Machine, Options, load
from greenroom.engine.request import Failed, Request, SamplingParams
from greenroom.engine.sampler import Sampler
from greenroom.engine.transformers_runner import TransformersRunner
from tests.engine.running import best, run
from tests.scripted import ScriptedRunner

FUTURE = "The future of artificial intelligence is"
PROMPTS = [FUTURE, "Sam: Is it New York? New York?\nJo:"]
GRID = [
    {"repetition_penalty": 1.3, "no_repeat_ngram_size": 2},
    {"eos_token_id": (13, 198), "min_new_tokens": 5},
    {"stop_strings": ("ertai", " York")},
    {"num_beams": 3, "repetition_penalty": 1.2, "no_repeat_ngram_size": 3},
    {"num_beams": 2, "stop_strings": (".", "n Y"), "length_penalty": 2.0},
    {"num_beams": 3, "eos_token_id": (13, 11), "early_stopping": True},
    {"num_beams": 2, "eos_token_id": (13,), "early_stopping": "never", "min_new_tokens": 3},
]


def expected(model, prompt, keys, tokenizer=None):
    keys = {key: list(value) if isinstance(value, tuple) else value for key, value in keys.items()}
    ids = torch.tensor([prompt])
    output = model.generate(ids, attention_mask=torch.ones_like(ids), pad_token_id=0, tokenizer=tokenizer, **keys)
    return tuple(output[0, len(prompt) :].tolist())


@pytest.fixture
def exact_engines(engine, gpt2, saved):
    return engine, load(gpt2, Options("cpu", "float32"), Machine(10**10, saved))[0]


@pytest.mark.parametrize("which", [0, 1], ids=["transformers", "own decoder"])
def test_known_values(exact_engines, vocabulary, which):
    engine = exact_engines[which]
    prompt = vocabulary.encode(FUTURE)
    beams = SamplingParams(44, num_beams=2, early_stopping=True, no_repeat_ngram_size=2)
    greedy, searched = (
        done.candidates[0] for done in run(engine, [Request(prompt, SamplingParams(44)), Request(prompt, beams)])
    )
    assert greedy.text.startswith(' uncertain.\n\n"We\'re not sure what the future will look like,"')
    assert searched.text.startswith(" uncertain, but it's clear that the future is bright.")
    assert (len(greedy.tokens), greedy.finish_reason) == (44, "length")


def test_gpt2_equals_transformers_with_all_settings_in_one_batch(exact_engines, reference, vocabulary, gpt2):
    cases = [(vocabulary.encode(text), {"max_new_tokens": 10} | keys) for text in PROMPTS for keys in GRID]
    tokenizer = AutoTokenizer.from_pretrained(gpt2)
    wanted = [expected(reference, prompt, keys, tokenizer) for prompt, keys in cases]
    for engine in exact_engines:
        ends = run(engine, [Request(prompt, SamplingParams(**keys)) for prompt, keys in cases])
        assert [done.candidates[0].tokens for done in ends] == wanted
        assert {done.candidates[0].finish_reason for done in ends} == {"eos", "stop", "length"}


def test_beams_equal_transformers_over_a_wide_grid(vocabulary):
    """A model of twelve tokens meets its EOS often, which is where the rules for ending beams matter."""
    from transformers import GPT2Config

    torch.manual_seed(1)
    config = GPT2Config(vocab_size=12, n_embd=16, n_layer=1, n_head=2, initializer_range=0.4)
    model = AutoModelForCausalLM.from_config(config).eval()
    engine = Engine(TransformersRunner(model), vocabulary)
    names = ("num_beams", "early_stopping", "length_penalty", "eos_token_id", "no_repeat_ngram_size")
    grid = itertools.product([2, 4], [True, False, "never"], [-1.0, 0.0, 1.0, 2.0], [(3,), (5, 7)], [0, 2])
    lengths = set()
    for number, values in enumerate(grid):
        prompt, keys = (1 + number % 11, 2, 1 + number % 7), dict(zip(names, values, strict=True), max_new_tokens=12)
        tokens = best(engine, Request(prompt, SamplingParams(**keys))).tokens
        assert tokens == expected(model, prompt, keys), keys
        lengths.add(len(tokens))
    assert len(lengths) > 5


@pytest.mark.parametrize("keys", [{"repetition_penalty": 2.0}, {"num_beams": 2}, {"do_sample": True, "top_k": 3}])
def test_logprobs_are_the_models_own(engine, reference, vocabulary, keys):
    prompt = vocabulary.encode(FUTURE)
    candidate = best(engine, Request(prompt, SamplingParams(6, **keys), logprobs=True))
    logits = reference(torch.tensor([prompt + candidate.tokens])).logits[0, len(prompt) - 1 : -1]
    assert candidate.logprobs == pytest.approx(logits.log_softmax(1)[range(6), candidate.tokens].tolist(), abs=1e-3)


def test_in_chat_penalties_spare_the_prompt(engine, vocabulary):
    prompt = vocabulary.encode("I love New York. You love New York. We all love New")
    chat, raw = (SamplingParams(1, no_repeat_ngram_size=2, reply_only=only) for only in (True, False))
    assert best(engine, Request(prompt, chat)).text == " York"
    assert best(engine, Request(prompt, raw)).text != " York"


def test_word_bias_favours_words_of_one_token_or_several(engine, vocabulary):
    prompt = vocabulary.encode(FUTURE)
    assert len(vocabulary.encode(" doubloon")) > 1
    for word in ("banana", "doubloon"):
        assert word in best(engine, Request(prompt, SamplingParams(4, word_bias=((word, 30),)))).text.lower()


@pytest.mark.parametrize(
    ("banned", "written", "allowed"),
    [
        ("cat", " the cat", False),
        ("cat", " a (CAT)", False),
        ("doubloon", " one Doubloon", False),
        ("New York", " in new york", False),
        ("кот", " Кот", False),
        ("cat", " a category of bobcat", True),
        ("New York", " New Jersey and York", True),
    ],
)
def test_a_banned_word_cannot_be_spelt(vocabulary, banned, written, allowed):
    engine = Engine(ScriptedRunner(vocabulary, lambda _: written), vocabulary)
    params = SamplingParams(len(vocabulary.encode(written)), word_bias=((banned, -torch.inf),))
    text = best(engine, Request((13,), params)).text
    assert text == written if allowed else not re.search(banned, text, re.IGNORECASE)


def test_half_a_character_at_the_end_is_left_out(vocabulary):
    engine = Engine(ScriptedRunner(vocabulary, lambda _: "a🦜"), vocabulary)
    assert best(engine, Request((13,), SamplingParams(2))).text == "a"


@pytest.mark.parametrize("fault", [torch.nan, -torch.inf])
@pytest.mark.parametrize("keys", [{}, {"do_sample": True, "top_p": 0.9, "typical_p": 0.9}, {"num_beams": 2}])
@pytest.mark.parametrize("sampler_type", [Sampler, CpuSampler])
def test_hopeless_scores_fail_one_request_only(vocabulary, saved, fault, keys, sampler_type):
    class Faulty(ScriptedRunner):
        sampler = sampler_type()

        def forward(self, feeds):
            logits = super().forward(feeds)
            rows = [feed.sequence.prompt for feed in feeds for _ in feed.tokens]
            logits[[prompt == (666,) for prompt in rows]] = fault
            return logits

    engine = Engine(Faulty(vocabulary, lambda _: " All is well"), vocabulary)
    bad, good = run(engine, [Request((token,), SamplingParams(3, **keys)) for token in (666, 13)])
    assert isinstance(bad, Failed)
    assert good.candidates[0].text == " All is well"


@pytest.mark.parametrize(
    ("prompt", "keys", "reason"),
    [((), {}, "empty"), ((1,) * 1000, {}, "window"), ((50257,), {}, "vocabulary"), ((1,), {"num_beams": 17}, "limit")],
)
def test_impossible_requests_are_refused(engine, prompt, keys, reason):
    assert reason in run(engine, [Request(prompt, SamplingParams(**keys))])[0].reason


def test_a_continuation_cannot_end_at_its_first_token(engine, vocabulary):
    prompt = vocabulary.encode("Sam: Hello.\nJo: Hello.\nSam: Bye.\nJo: Bye.")
    assert best(engine, Request(prompt, SamplingParams(5, stop_strings=("\n",)))).text == ""
    assert best(engine, Request(prompt, SamplingParams(5, stop_strings=("\n",), is_continuation=True))).text != ""
