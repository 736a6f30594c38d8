"""The loop: requests join and leave at any step, and every running request advances in each."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch

from greenroom.engine.decoding import explain, kind, offer
from greenroom.engine.request import MAX_ROWS, Done, Event, Failed, Odds, Request, RequestError, SamplingParams, Token
from greenroom.engine.runner import BATCH_ROWS, CHUNK, Feed, Runner, Sequence, upload
from greenroom.engine.scheduler import WaitingRoom, share_prefill
from greenroom.engine.search import BeamSearch, Search
from greenroom.engine.vocabulary import Vocabulary

AHEAD_CHUNK = 24  # tokens read ahead in one step, which is the longest that a new request can be kept waiting
AHEAD_CHANNELS = 8  # more would push each other out of the cache


@dataclass
class _Job:
    id: int
    request: Request
    search: Search
    sequence: Sequence
    cached_tokens: int
    held_rows: int = 1  # in the sequence; candidates share the prompt's one row until their first token
    first_odds: tuple[Odds, ...] = ()


class Engine:
    def __init__(self, runner: Runner, vocabulary: Vocabulary) -> None:
        self._runner = runner
        self._vocabulary = vocabulary
        self._waiting = WaitingRoom()
        self._ahead: dict[str, tuple[list[tuple[int, ...]], str]] = {}
        self._running: dict[int, _Job] = {}
        self._events: list[Event] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting.requests or self._running or self._ahead or self._events)

    def submit(self, id: int, request: Request) -> None:
        if problem := self._refusal(request):
            self._events.append(Failed(id, problem))
        else:
            self._waiting.add(id, request)

    def read_ahead(self, channel: str, prompts: list[tuple[int, ...]], adapter: str = "") -> None:
        """Prompts to have in the cache, in place of the channel's earlier ones. They are read only when idle."""
        self._ahead.pop(channel, None)
        prompts = [prompt for prompt in prompts if not self._refusal(Request(prompt, SamplingParams(max_new_tokens=0)))]
        if prompts and self._runner.remembers:
            self._ahead[channel] = prompts, adapter
            if len(self._ahead) > AHEAD_CHANNELS:
                del self._ahead[next(iter(self._ahead))]

    def cancel(self, id: int) -> None:
        self._waiting.requests.pop(id, None)
        if job := self._running.pop(id, None):
            job.sequence.free()

    @torch.inference_mode()
    def step(self) -> list[Event]:
        self._admit()
        batches: dict[object, list[tuple[_Job, Feed]]] = {}
        for job, feed in self._plan():
            batches.setdefault(job.sequence.variant, []).append((job, feed))
        for work in batches.values():
            logits = self._runner.forward([feed for _, feed in work])
            if jobs := [job for job, feed in work if feed.scored]:
                self._decode(jobs, logits)
        if not batches and self._ahead:
            self._read_a_little()
        events, self._events = self._events, []
        return events

    def _refusal(self, request: Request) -> str | None:
        params, window = request.params, self._vocabulary.window
        if not request.prompt:
            return "the prompt is empty"
        if params.rows > MAX_ROWS:
            return f"{params.rows} beams or candidates were asked for, and the limit is {MAX_ROWS}"
        if len(request.prompt) + params.max_new_tokens > window:
            return (
                f"the prompt ({len(request.prompt)} tokens) and max_new_tokens ({params.max_new_tokens}) "
                f"do not fit the model's window of {window}"
            )
        tokens = request.prompt + (params.eos_token_id or ())
        if min(tokens) < 0 or max(tokens) >= self._vocabulary.size:
            return f"a token id is outside the model's vocabulary of {self._vocabulary.size}"
        return None

    def _admit(self) -> None:
        """Stops at the first request that does not fit, so that small ones cannot starve it."""
        while self._waiting.requests:
            running = [job.request for job in self._running.values()]
            id = self._waiting.next(running)
            request = self._waiting.requests[id]
            params = request.params
            if params.rows + sum(other.params.rows for other in running) > BATCH_ROWS:
                return
            try:
                sequence = self._runner.open(request.prompt, params.rows, params.max_new_tokens, request.adapter)
            except RequestError as error:
                self.cancel(id)
                self._events.append(Failed(id, str(error)))
                continue
            if sequence is None:
                return
            search = (BeamSearch if params.num_beams > 1 else Search)(request, self._vocabulary)
            self._running[id] = _Job(id, self._waiting.admit(id), search, sequence, sequence.length)

    def _plan(self) -> list[tuple[_Job, Feed]]:
        decoding = [job for job in self._running.values() if job.search.step]
        work = [(job, Feed(job.sequence, [[row.tokens[-1]] for row in job.search.rows], True)) for job in decoding]
        prefilling = [job for job in self._running.values() if not job.search.step]
        unread = [job.request.prompt[job.sequence.length :] for job in prefilling]
        shares = share_prefill([*map(len, unread)], self._runner.shared_chunk if decoding else CHUNK)
        for job, tokens, share in zip(prefilling, unread, shares, strict=True):
            if share:
                work.append((job, Feed(job.sequence, [list(tokens[:share])], scored=share == len(tokens))))
        return sorted(work, key=lambda pair: kind(pair[0].search))

    def _read_a_little(self) -> None:
        """Holds nothing between steps: what was read is found again in the cache, and real work can come first."""
        channel = next(iter(self._ahead))
        prompts, adapter = self._ahead[channel]
        try:
            sequence = self._runner.open(prompts[0], 1, 0, adapter)
        except RequestError:  # the next request will report it
            del self._ahead[channel]
            return
        assert sequence  # nothing else is running, and the cache holds at least a window
        if unread := prompts[0][sequence.length : -1]:
            self._runner.forward([Feed(sequence, [list(unread[:AHEAD_CHUNK])], scored=False)])
        sequence.free()
        if len(unread) <= AHEAD_CHUNK:
            del prompts[0]
            if not prompts:
                del self._ahead[channel]

    def _decode(self, jobs: list[_Job], logits: torch.Tensor) -> None:
        rows = [(job.search, row) for job in jobs for row in job.search.rows]
        for job, at in zip(jobs, accumulate((job.held_rows for job in jobs), initial=0), strict=False):
            if job.request.explain and not job.search.step:
                job.first_odds = explain(logits[at : at + 1], job.search, job.request.explain)
        if len(rows) > len(logits):
            copies = [len(job.search.rows) // job.held_rows for job in jobs for _ in range(job.held_rows)]
            sources = [source for source, count in enumerate(copies) for _ in range(count)]
            logits = logits.index_select(0, upload(sources, np.int64, logits.device))
        options = iter(offer(logits, rows, self._runner.sampler))
        for job in jobs:
            search = job.search
            parents = [at % job.held_rows for at in search.advance([next(options) for _ in search.rows])]
            if not parents:
                self._finish(job)
                continue
            if parents != list(range(job.held_rows)):
                job.sequence.reorder(parents)
                job.held_rows = len(parents)
            if search.params.rows == 1:
                self._events.append(Token(job.id, search.rows[0].tokens[-1]))

    def _finish(self, job: _Job) -> None:
        self.cancel(job.id)
        try:
            self._events.append(Done(job.id, job.search.candidates(), job.cached_tokens, job.first_odds))
        except RequestError as error:
            self._events.append(Failed(job.id, str(error)))
