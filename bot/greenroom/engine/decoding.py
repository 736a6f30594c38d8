"""From logits to tokens: tensor operations on [rows, vocabulary], with settings by row, in transformers' order."""

import math
from collections.abc import Callable
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from greenroom.engine.request import Odds, SamplingParams
from greenroom.engine.runner import upload
from greenroom.engine.sampler import Sampler
from greenroom.engine.search import Option, Row, Search

Rows = list[tuple[Search, Row]]

LONGEST_SHORTLIST = 128  # past which finding the top k in order costs more than it saves


def kind(search: Search) -> tuple[int, bool, int]:
    """Options, sampling, and the shortlist's length. Neighbours of one kind are worked on together, so sort by it."""
    params = search.params
    shortlisted = params.do_sample and search.options == 1 and params.top_k <= LONGEST_SHORTLIST
    return search.options, params.do_sample, params.top_k if shortlisted else 0


def offer(logits: Tensor, rows: Rows, sampler: Sampler) -> list[list[Option]]:
    """The options of each row. The only place where the host waits for the device."""
    parts, at = [], 0
    for _, members in groupby(rows, key=lambda pair: kind(pair[0])):
        group = list(members)
        parts.append(_options(logits[at : at + len(group)], group, sampler))
        at += len(group)
    if len(parts) > 1:  # one transfer for all
        joined = torch.cat([part.flatten() for part in parts]).cpu().split([part.numel() for part in parts])
        parts = [values.view_as(part) for values, part in zip(joined, parts, strict=True)]
    return [[Option(int(token), *rest) for token, *rest in row] for part in parts for row in part.tolist()]


def _options(logits: Tensor, rows: Rows, sampler: Sampler) -> Tensor:
    """[rows, options, the fields of Option]"""
    options, sampled, shortlist = kind(rows[0][0])
    beams = options > 1
    logprobs = logits.log_softmax(1) if any(search.wants_logprobs for search, _ in rows) else logits
    scores = logits.copy_(logprobs) if beams else logits
    penalise(scores, rows)
    if shortlist:  # the steps below then see k tokens, and not the whole vocabulary
        ids = sampler.top(scores, min(shortlist, scores.shape[1])).sort().values
        scores, logprobs = scores.gather(1, ids), logprobs.gather(1, ids)
    if sampled:
        at_least = options // rows[0][0].params.num_beams
        truncate(scores, [search.params for search, _ in rows], sampler, at_least)
    ranks = scores
    if sampled and not beams:
        fractions = upload([[(search.random(row) >> 39) / 2**24] for search, row in rows], np.float32, scores.device)
        scores = ranks = scores.softmax(1)  # NaN if every token is masked, which fails the row
        tokens = sampler.draw(scores, fractions)
    else:
        if sampled:  # the top scores after Gumbel noise are a draw without replacement
            ranks = scores + torch.stack([_gumbel(search.random(row), scores[0]) for search, row in rows])
        tokens = sampler.top(ranks, min(options, scores.shape[1]))
    fields = (values.gather(1, tokens) for values in (ranks, scores, logprobs))
    return torch.stack([(ids.gather(1, tokens) if shortlist else tokens).float(), *fields], dim=2)


def explain(logits: Tensor, search: Search, count: int) -> tuple[Odds, ...]:
    """What decoding makes of one row of first logits. The last two stand for the rest: those kept, and those cut.

    A search without sampling keeps one token for each beam.
    """
    params = search.params
    scores = logits.log_softmax(1) if params.num_beams > 1 else logits.clone()
    penalise(scores, [(search, search.rows[0])])
    shaped = (scores / (max(params.temperature, 1e-6) if params.do_sample else 1)).softmax(1)
    truncate(scores, [params if params.do_sample else SamplingParams(top_k=params.num_beams)], Sampler())
    odds = torch.cat([logits.softmax(1), shaped, scores.softmax(1)]).T.cpu()
    order = odds[:, 0].argsort(descending=True)
    others = odds[order[count:]]
    kept, cut = (others[which].sum(0).tolist() for which in (others[:, 2] > 0, others[:, 2] == 0))
    likeliest = (Odds(token, *odds[token].tolist()) for token in order[:count].tolist())
    return (*likeliest, Odds(None, *kept), Odds(None, *cut))


def penalise(scores: Tensor, rows: Rows) -> None:
    """Word bias, the repetition penalty and bans. Each touches few tokens, so the host lists them."""
    biases: dict[int, float] = {}
    penalties: dict[int, float] = {}
    bans: list[int] = []
    for at, (search, row) in enumerate(rows):
        base = at * scores.shape[1]
        if search.words:
            biases |= {base + token: bias for token, bias in search.words.after(row.text).items()}
        if search.params.repetition_penalty != 1:
            penalties |= {base + token: min(search.params.repetition_penalty, 1e30) for token in search.seen(row)}
        bans += [base + token for token in search.forbidden(row)]

    if not (biases or penalties or bans):
        return
    flat, device = scores.view(-1), scores.device
    if biases:
        flat.index_add_(0, upload([*biases], np.int64, device), upload([*biases.values()], np.float32, device))
    if penalties:
        cells, penalty = upload([*penalties], np.int64, device), upload([*penalties.values()], np.float32, device)
        seen = flat.index_select(0, cells)
        flat.index_copy_(0, cells, torch.where(seen < 0, seen * penalty, seen / penalty))
    if bans:
        flat.index_fill_(0, upload(bans, np.int64, device), -torch.inf)


def truncate(scores: Tensor, all_params: list[SamplingParams], sampler: Sampler, at_least: int = 1) -> None:
    """Temperature, then top-k, top-p, min-p and typical sampling. An infinite amount keeps everything."""

    def column(setting: Callable[[SamplingParams], float], off: float = math.inf) -> Tensor | None:
        values = [[setting(params)] for params in all_params]
        return None if all(value == [off] for value in values) else upload(values, np.float32, scores.device)

    # Beyond these bounds the outcome is the same, and float32 would overflow.
    if (temperature := column(lambda s: min(max(s.temperature, 1e-6), 1e30), off=1)) is not None:
        scores /= temperature
    if (top_k := column(lambda s: s.top_k if 0 < s.top_k < scores.shape[1] else math.inf)) is not None:
        sampler.trim(scores, scores, None, top_k, at_least)
    if (top_p := column(lambda s: s.top_p if s.top_p < 1 else math.inf)) is not None:
        sampler.trim(scores, scores, scores.softmax(1), top_p, at_least)
    if (gap := column(lambda s: -math.log(s.min_p) if s.min_p else math.inf)) is not None:
        best = scores.gather(1, sampler.top(scores, at_least))
        scores.masked_fill_(scores < torch.minimum(best[:, :1] - gap, best[:, -1:]), -torch.inf)
    if (typical_p := column(lambda s: s.typical_p if s.typical_p < 1 else math.inf)) is not None:
        logprobs, probabilities = scores.log_softmax(1), scores.softmax(1)
        entropy = -(logprobs * probabilities).nansum(1, keepdim=True)
        sampler.trim(scores, -(logprobs + entropy).abs(), probabilities, typical_p, at_least)


def _gumbel(seed: int, like: Tensor) -> Tensor:
    generator = torch.Generator(like.device).manual_seed(seed)
    return -(-torch.rand(like.shape, generator=generator, device=like.device).clamp_(min=1e-20).log()).log()
