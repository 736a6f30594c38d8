"""What a setting does inside the model, as numbers for the plot."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from greenroom.engine.request import Odds, SamplingParams
from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.words import runs
from greenroom.tuning.comparing import Trial, finish
from greenroom.worker.interface import Worker

TOKENS_SHOWN, PHRASES_SHOWN, PHRASE_WORDS = 12, 6, 2
LONG_TEXT = 120  # tokens: a reply is too short to repeat itself much
USUAL_PENALTY = 1.2

Veto = Callable[[str], Awaitable[object]]


@dataclass(frozen=True)
class Insight:
    label: str
    first: list[tuple[str, Odds]]
    along: list[tuple[str, float]]
    penalty: str
    repeats: list[tuple[str, int, int]]  # each phrase, and its count without and with the penalty


async def look_inside(worker: Worker, vocabulary: Vocabulary, trial: Trial, veto: Veto | None) -> Insight:
    """A token or phrase that `veto` objects to is hidden."""
    request, own = trial.request, replace(trial.request.params, best_of=1, reply_only=veto is not None)
    length = min(LONG_TEXT, vocabulary.window - len(request.prompt))
    line_breaks = tuple(vocabulary.holding(b"\n"))
    long = replace(own, min_new_tokens=length, max_new_tokens=length, stop_strings=(), banned_tokens=line_breaks)
    free = replace(long, repetition_penalty=1.0, no_repeat_ngram_size=0)
    penalised = replace(long, repetition_penalty=USUAL_PENALTY) if long == free else long
    explained, *texts = await asyncio.gather(
        finish(worker, replace(request, params=replace(own, max_new_tokens=1), explain=TOKENS_SHOWN)),
        *(finish(worker, replace(request, params=params)) for params in (free, penalised)),
    )

    async def shown(text: str) -> str:
        return "(hidden)" if veto and await veto(text) else text

    without, with_it = (Counter(runs(done.candidates[0].text, PHRASE_WORDS)) for done in texts)
    phrases = [phrase for phrase, count in (without | with_it).most_common(PHRASES_SHOWN) if count > 1]
    best = next((sample.completion.candidate for sample in trial.samples if sample.completion), None)
    along = zip(best.tokens, best.logprobs, strict=True) if best else ()
    return Insight(
        trial.label,
        [
            ("(the rest)" if odds.token is None else await shown(vocabulary.decode([odds.token])), odds)
            for odds in explained.first_odds
            if odds.own
        ],
        [(await shown(vocabulary.decode([token])), math.exp(logprob)) for token, logprob in along],
        _penalties(penalised),
        [(await shown(" ".join(phrase)), without[phrase], with_it[phrase]) for phrase in phrases],
    )


def _penalties(params: SamplingParams) -> str:
    keys = ("repetition_penalty", "no_repeat_ngram_size")
    return ", ".join(
        f"{key}={value}" for key in keys if (value := getattr(params, key)) != getattr(SamplingParams, key)
    )
