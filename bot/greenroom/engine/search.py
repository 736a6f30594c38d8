"""The bookkeeping of one request: its rows, when they end, and which beams go on. No tensors here."""

import math
from collections import defaultdict
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

from greenroom.engine.request import Candidate, FinishReason, Request, RequestError
from greenroom.engine.vocabulary import Vocabulary
from greenroom.engine.words import word_bias


class Option(NamedTuple):
    """A token that the device offers for a row."""

    token: int
    rank: float  # the score, plus noise when beams are sampled
    score: float  # after the preset
    logprob: float  # before it


@dataclass(frozen=True, slots=True)
class Row:
    candidate: int
    text: bytes  # the end of the prompt, where that counts, and then the reply
    tokens: tuple[int, ...] = ()
    logprobs: tuple[float, ...] = ()
    score: float = 0.0


class Search:
    """Greedy search or sampling: each candidate takes the one token offered to it."""

    def __init__(self, request: Request, vocabulary: Vocabulary) -> None:
        self.params = params = request.params
        self.eos = vocabulary.eos if params.eos_token_id is None else params.eos_token_id
        self.words = word_bias(vocabulary, params.word_bias) if params.word_bias else None
        self.wants_logprobs = request.logprobs or params.rows > 1
        self.options = 1  # how many it needs for each row
        self.step = 0
        self.finished: list[tuple[float, Candidate]] = []
        self._seed = request.seed
        self._vocabulary = vocabulary
        self._stops = [stop.encode(errors="ignore") for stop in params.stop_strings]
        self._context = () if params.reply_only else request.prompt
        self._context_set = set(self._context) if params.repetition_penalty != 1 else set()
        self._followers: dict[tuple[int, ...], list[int]] = defaultdict(list)
        if size := params.no_repeat_ngram_size:
            for at in range(len(self._context) - size + 1):
                self._followers[self._context[at : at + size - 1]].append(self._context[at + size - 1])
        reach = max([self.words.reach if self.words else 0, *map(len, self._stops)])
        lead = b"".join(map(vocabulary.piece, self._context[max(0, len(self._context) - reach) :]))
        self._lead = len(lead)
        self.rows = [Row(candidate, lead) for candidate in range(params.best_of)]

    def random(self, row: Row) -> int:
        """63 bits that depend on the seed, the candidate and the step, and so not on the rest of the batch."""
        digest = blake2b(f"{self._seed} {row.candidate} {self.step}".encode(), digest_size=8).digest()
        return int.from_bytes(digest) >> 1

    def seen(self, row: Row) -> set[int]:
        return self._context_set.union(row.tokens)

    def forbidden(self, row: Row) -> list[int]:
        """Tokens that are banned, would repeat an n-gram, or would end the text too early."""
        tokens = list(self.params.banned_tokens)
        if self.step < self.params.min_new_tokens:
            tokens += self.eos
        if self.params.is_continuation and not self.step:
            tokens += [*self.eos, *(token for stop in self._stops for token in self._vocabulary.holding(stop))]
        if size := self.params.no_repeat_ngram_size:
            recent = self._context[max(0, len(self._context) - size + 1) :] + row.tokens
            start = recent[max(0, len(recent) - size + 1) :]
            tokens += self._followers.get(start, ())
            tokens += [
                recent[at + size - 1] for at in range(len(recent) - size + 1) if recent[at : at + size - 1] == start
            ]
        return tokens

    def advance(self, options: list[list[Option]]) -> list[int]:
        """Takes one step, and returns the parent of each row that goes on."""
        self.step += 1
        rows, parents = [], []
        for parent, (row, (option, *_)) in enumerate(zip(self.rows, options, strict=True)):
            if not math.isfinite(option.score):
                continue
            row, ended = self._extend(row, option)
            if ended:
                self.finished.append((sum(ended.logprobs) / self.step, ended))
            else:
                rows.append(row)
                parents.append(parent)
        self.rows = rows
        return parents

    def candidates(self) -> tuple[Candidate, ...]:
        if not self.finished:
            raise RequestError("no token was possible: the preset forbids them all, or the model's scores are NaN")
        return tuple(candidate for _, candidate in sorted(self.finished, key=lambda pair: -pair[0]))

    def _extend(self, row: Row, option: Option) -> tuple[Row, Candidate | None]:
        text = row.text if option.token in self.eos else row.text + self._vocabulary.piece(option.token)
        logprobs = (*row.logprobs, option.logprob) if self.wants_logprobs else ()
        longer = Row(row.candidate, text, (*row.tokens, option.token), logprobs, row.score + option.score)
        stops = [at for stop in self._stops if (at := text.find(stop, max(0, len(row.text) - len(stop) + 1))) >= 0]
        reason: FinishReason
        if option.token in self.eos:
            reason = "eos"
        elif stops:
            reason, text = "stop", text[: min(stops)]
        elif self.step >= self.params.max_new_tokens:
            reason = "length"
        else:
            return longer, None
        return longer, Candidate(longer.tokens, text[self._lead :].decode(errors="ignore"), reason, logprobs)


class BeamSearch(Search):
    """Beam search and beam sampling, by transformers' rules."""

    def __init__(self, request: Request, vocabulary: Vocabulary) -> None:
        super().__init__(request, vocabulary)
        # Enough that a full set of beams is left even if each offers every EOS.
        self.options = max(2, 1 + len(self.eos)) * self.params.num_beams

    def advance(self, options: list[list[Option]]) -> list[int]:
        self.step += 1
        beams = self.params.num_beams
        offers = [(at, option) for at, row in enumerate(options) for option in row if math.isfinite(option.score)]
        offers.sort(key=lambda offer: -self.rows[offer[0]].score - offer[1].rank)
        offers = sorted(offers[: self.options], key=lambda offer: -self.rows[offer[0]].score - offer[1].score)
        rows: list[Row] = []
        parents = []
        for place, (parent, option) in enumerate(offers):
            row, ended = self._extend(self.rows[parent], option)
            if ended and place < beams:
                self.finished.append((row.score / self.step**self.params.length_penalty, ended))
            elif not ended and len(rows) < beams:
                rows.append(Row(len(rows), row.text, row.tokens, row.logprobs, row.score))
                parents.append(parent)
        self.finished = sorted(self.finished, key=lambda pair: -pair[0])[:beams]
        self.rows = rows if rows and self._can_improve(rows[0].score) else []
        return parents[: len(self.rows)]

    def _can_improve(self, best_running: float) -> bool:
        params = self.params
        if len(self.finished) < params.num_beams:
            return True
        if params.early_stopping is True:
            return False
        patient = params.early_stopping == "never" and params.length_penalty > 0
        length = params.max_new_tokens if patient else self.step
        return bool(best_running / length**params.length_penalty > self.finished[-1][0])
