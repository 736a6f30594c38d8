"""Sampling, against transformers' processors."""

import itertools
from collections import Counter

import pytest
import torch
import transformers as hf

from greenroom.engine.cpu.sampler import CpuSampler
from greenroom.engine.decoding import truncate
from greenroom.engine.engine import Engine
from greenroom.engine.request import Request, SamplingParams
from greenroom.engine.sampler import Sampler
from greenroom.engine.transformers_runner import TransformersRunner
from tests.engine.running import best, run

NAMES = ("temperature", "top_k", "top_p", "min_p", "typical_p")
GRID = [
    SamplingParams(do_sample=True, **dict(zip(NAMES, values, strict=True)))
    for values in itertools.product([0.6, 1.0, 1.7], [0, 1, 50], [1.0, 0.9, 0.0], [0.0, 0.1], [1.0, 0.7])
]


@pytest.fixture(params=[Sampler, CpuSampler])
def sampler(request, saved):
    return request.param()


@pytest.fixture(scope="module")
def small_model():
    torch.manual_seed(2)
    config = hf.GPT2Config(vocab_size=10, n_embd=16, n_layer=1, n_head=2, initializer_range=0.25)
    return hf.GPT2LMHeadModel(config).eval()


def warped(scores, params, keep=1):
    steps = [
        hf.TemperatureLogitsWarper(params.temperature),
        params.top_k and hf.TopKLogitsWarper(params.top_k, min_tokens_to_keep=keep),
        params.top_p < 1 and hf.TopPLogitsWarper(params.top_p, min_tokens_to_keep=keep),
        params.min_p and hf.MinPLogitsWarper(params.min_p, min_tokens_to_keep=keep),
        params.typical_p < 1 and hf.TypicalLogitsWarper(params.typical_p, min_tokens_to_keep=keep),
    ]
    return hf.LogitsProcessorList(filter(None, steps))(None, scores[None])[0]


@pytest.mark.parametrize("keep", [1, 2])
@torch.inference_mode()
def test_distributions_equal_transformers_with_a_setting_for_each_row(reference, vocabulary, sampler, keep):
    logits = reference(torch.tensor([vocabulary.encode("My parrot said that he would")])).logits[0]
    rows = logits[[number % len(logits) for number in range(len(GRID))]]
    ours = rows.clone()
    truncate(ours, GRID, sampler, keep)
    for row, scores, params in zip(rows, ours, GRID, strict=True):
        # Rounding can move a cut by a token or two deep in the tail.
        assert (scores.softmax(0) - warped(row, params, keep).softmax(0)).abs().sum() < 1e-4, params


def test_ties_survive_top_k(sampler):
    scores = torch.tensor([[3.0, 2.0, 2.0, 1.0]])
    truncate(scores, [SamplingParams(top_k=2)], sampler)
    assert scores.tolist() == [[3.0, 2.0, 2.0, -torch.inf]]


def test_a_draw_never_lands_on_a_masked_token(sampler):
    weights = torch.tensor([[0, 0.25, 0, 0.75, 0]] * 4)
    assert sampler.draw(weights, torch.tensor([[0], [0.24], [0.25], [1 - 2**-24]])).flatten().tolist() == [1, 1, 3, 3]


def test_draws_follow_the_distribution(small_model, vocabulary):
    params = SamplingParams(1, do_sample=True, temperature=1.3, top_k=6, best_of=16)
    ends = run(Engine(TransformersRunner(small_model), vocabulary), [Request((1,), params, n) for n in range(400)])
    counts = Counter(candidate.tokens[0] for done in ends for candidate in done.candidates)
    wanted = warped(small_model(torch.tensor([[1]])).logits[0, 0], params).softmax(0)
    assert [counts[token] / counts.total() for token in range(10)] == pytest.approx(wanted.tolist(), abs=0.02)
    assert len(counts) == 6


def test_beam_sampling_follows_transformers_distribution(small_model, vocabulary):
    pytest.importorskip("transformers", "5.27")  # 5.17 leaves sampled beams unsorted, so it is no reference
    keys, count = {"do_sample": True, "num_beams": 2, "temperature": 3.0, "max_new_tokens": 2}, 1500
    engine = Engine(TransformersRunner(small_model), vocabulary)
    ours = Counter(
        done.candidates[0].tokens
        for done in run(engine, [Request((1,), SamplingParams(**keys), n) for n in range(count)])
    )
    torch.manual_seed(0)
    theirs = Counter(map(tuple, small_model.generate(torch.ones(count, 1).long(), top_k=0, **keys)[:, 1:].tolist()))
    assert len(theirs) > 10
    assert max(abs(ours[tokens] - theirs[tokens]) for tokens in ours | theirs) / count < 0.04


def test_a_seed_gives_the_same_text_whatever_shares_the_batch(tiny, vocabulary):
    engine = Engine(TransformersRunner(hf.AutoModelForCausalLM.from_pretrained(tiny)), vocabulary)
    all_params = [
        SamplingParams(6, do_sample=True, top_p=0.9),
        SamplingParams(4, do_sample=True, temperature=1e40, top_k=5),
        SamplingParams(4, do_sample=True, temperature=1e-40),
        SamplingParams(5, do_sample=True, num_beams=3, top_k=20),
        SamplingParams(5, do_sample=True, best_of=3, min_p=0.05),
    ]
    requests = [Request((5, 6, 7), params, seed) for params in all_params for seed in (1, 2)]
    together = [done.candidates[0].tokens for done in run(engine, requests)]
    assert together == [best(engine, request).tokens for request in requests]
    assert together[0] != together[1]
