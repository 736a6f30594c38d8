"""The loop: requests join and leave at any step, and every running request advances in each."""

from dataclasses import dataclass

import torch

from greenroom.engine.decoding import kind, offer
from greenroom.engine.request import MAX_ROWS, Done, Event, Failed, Request, Token
from greenroom.engine.runner import Feed, Runner, Sequence, upload
from greenroom.engine.search import BeamSearch, Search, SearchError
from greenroom.engine.vocabulary import Vocabulary

BATCH_ROWS = 32
CHUNK = 256  # prompt tokens read in one step


@dataclass
class _Job:
    id: int
    request: Request
    search: Search
    sequence: Sequence
    cached_tokens: int
    held_rows: int = 1  # in the sequence; candidates share the prompt's one row until their first token


class Engine:
    def __init__(self, runner: Runner, vocabulary: Vocabulary) -> None:
        self._runner = runner
        self._vocabulary = vocabulary
        self._waiting: dict[int, Request] = {}
        self._running: dict[int, _Job] = {}
        self._events: list[Event] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running or self._events)

    def submit(self, id: int, request: Request) -> None:
        if problem := self._refusal(request):
            self._events.append(Failed(id, problem))
        else:
            self._waiting[id] = request

    def cancel(self, id: int) -> None:
        self._waiting.pop(id, None)
        if job := self._running.pop(id, None):
            job.sequence.free()

    @torch.inference_mode()
    def step(self) -> list[Event]:
        self._admit()
        if work := self._plan():
            logits = self._runner.read([feed for _, feed in work])
            if jobs := [job for job, feed in work if feed.scored]:
                self._decode(jobs, logits)
        events, self._events = self._events, []
        return events

    def _refusal(self, request: Request) -> str | None:
        strategy, window = request.strategy, self._vocabulary.window
        if not request.prompt:
            return "the prompt is empty"
        if strategy.rows > MAX_ROWS:
            return f"{strategy.rows} beams or candidates were asked for, and the limit is {MAX_ROWS}"
        if len(request.prompt) + strategy.max_new_tokens > window:
            return (
                f"the prompt ({len(request.prompt)} tokens) and max_new_tokens ({strategy.max_new_tokens}) "
                f"do not fit the model's window of {window}"
            )
        tokens = request.prompt + (strategy.eos_token_id or ())
        if min(tokens) < 0 or max(tokens) >= self._vocabulary.size:
            return f"a token id is outside the model's vocabulary of {self._vocabulary.size}"
        return None

    def _admit(self) -> None:
        for id, request in list(self._waiting.items()):
            strategy = request.strategy
            if strategy.rows + sum(job.request.strategy.rows for job in self._running.values()) > BATCH_ROWS:
                return
            sequence = self._runner.open(request.prompt, strategy.rows, strategy.max_new_tokens)
            if sequence is None:
                return
            search = (BeamSearch if strategy.num_beams > 1 else Search)(request, self._vocabulary)
            self._running[id] = _Job(id, self._waiting.pop(id), search, sequence, sequence.length)

    def _plan(self) -> list[tuple[_Job, Feed]]:
        work, budget = [], CHUNK
        for job in self._running.values():
            if job.search.step:
                work.append((job, Feed(job.sequence, [[row.tokens[-1]] for row in job.search.rows], scored=True)))
            elif budget:
                unread = job.request.prompt[job.sequence.length :]
                work.append((job, Feed(job.sequence, [list(unread[:budget])], scored=len(unread) <= budget)))
                budget = max(0, budget - len(unread))
        return sorted(work, key=lambda pair: kind(pair[0].search))

    def _decode(self, jobs: list[_Job], logits: torch.Tensor) -> None:
        rows = [(job.search, row) for job in jobs for row in job.search.rows]
        if len(rows) > len(logits):
            copies = [len(job.search.rows) // job.held_rows for job in jobs for _ in range(job.held_rows)]
            sources = [source for source, count in enumerate(copies) for _ in range(count)]
            logits = logits.index_select(0, upload(sources, torch.long, logits.device))
        options = iter(offer(logits, rows, self._runner.picker))
        for job in jobs:
            search = job.search
            parents = [at % job.held_rows for at in search.advance([next(options) for _ in search.rows])]
            if not parents:
                self._finish(job)
                continue
            if parents != list(range(job.held_rows)):
                job.sequence.reorder(parents)
                job.held_rows = len(parents)
            if search.strategy.rows == 1:
                self._events.append(Token(job.id, search.rows[0].tokens[-1]))

    def _finish(self, job: _Job) -> None:
        self.cancel(job.id)
        try:
            self._events.append(Done(job.id, job.search.candidates(), job.cached_tokens))
        except SearchError as error:
            self._events.append(Failed(job.id, str(error)))
