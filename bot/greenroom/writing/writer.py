"""Producing one reply: asking the worker, and trying again until the text is fit to show."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from greenroom.engine.request import Candidate, Done, Request, SamplingParams
from greenroom.prompt.text import gist
from greenroom.prompt.words import ABOUT_ME, alike, runs
from greenroom.worker.completion import Completion, Stopwatch
from greenroom.worker.interface import Worker
from greenroom.writing.candidates import Choice, auto_best_of
from greenroom.writing.cleaning import Cleaner
from greenroom.writing.hooks import Hooks
from greenroom.writing.ranking import best_first
from greenroom.writing.ruts import Ruts
from greenroom.writing.scene import Draft, Scene

ATTEMPTS = 4
REMEMBERED_REPLIES = 5
PASTED_WORDS = 14  # in a row, from a note


class Writer:
    """Writes the text of one reply."""

    def __init__(
        self, worker: Worker, hooks: Hooks, scene: Scene, show: Callable[[Draft], None], attempts: int = ATTEMPTS
    ) -> None:
        self._attempts = attempts
        self._worker, self._hooks, self._scene, self._show = worker, hooks, scene, show
        role = scene.role
        speakers = {turn.speaker for turn in scene.history}
        stops = role.decoding.stop_strings + role.layout.stop_strings
        self._cleaner = Cleaner(role.persona.name, speakers, role.multiline, stops)
        self._recent = [gist(text) for text in scene.own_replies[-REMEMBERED_REPLIES:]]
        self.rejected: Counter[str] = Counter()  # by reason

    async def write(self, first: Request, watch: Stopwatch, before: str, begun: str) -> tuple[str, Completion] | None:
        """None if every attempt was empty, a repeat, or vetoed.

        `before` is a text that this one replaces, and `begun` one that it continues.
        """
        self._recent.append(gist(before))
        params = self._sampling_params(first.params, begun)
        for attempt in range(self._attempts):
            request = replace(first, params=params, seed=first.seed + attempt)
            if done := await self._stream(request, watch, begun):
                for choice in await self._in_order(done.candidates, params, begun):
                    if text := await self._approved(choice.text):
                        return text, Completion(request, choice.sample, done.cached_tokens, *watch.read())
            # A search would only find the same text again, and a model that is stuck in a rut needs a push.
            if attempt or not params.do_sample:
                warmer = max(params.temperature, 0.8 + 0.2 * attempt)
                params = replace(params, do_sample=True, num_beams=1, temperature=warmer, top_k=40, top_p=1)
        return None

    def _sampling_params(self, preset: SamplingParams, begun: str) -> SamplingParams:
        rows = preset.best_of
        if self._scene.role.decoding.best_of == "auto" and self._hooks.rank and preset.do_sample and preset.rows == 1:
            status = self._worker.status()
            rows = auto_best_of(self._scene.role, status.queued // status.workers)
        # Ranking cannot avoid a word that every candidate has. A bias that the owner has set for it still holds.
        bans = dict.fromkeys(Ruts(self._scene).worn_out_words, -math.inf) if rows > 1 else {}
        return replace(
            preset,
            best_of=rows,
            word_bias=tuple((bans | dict(preset.word_bias)).items()),
            stop_strings=self._cleaner.stop_strings,
            reply_only=True,
            is_continuation=bool(begun),
        )

    async def _in_order(self, samples: Sequence[Candidate], params: SamplingParams, begun: str) -> list[Choice]:
        """Cleaned, and best first. Beams keep the search's own order."""
        choices = [
            Choice(self._cleaner.finish(begun, sample.text, cut_off=sample.finish_reason == "length"), sample)
            for sample in samples
        ]
        if params.best_of == 1:
            return choices
        scores = await self._hooks.ranks(self._scene, choices)
        return best_first(self._scene, choices, scores)

    async def _approved(self, text: str) -> str | None:
        """The text as the hooks have rewritten it, if it is fit to show."""
        if fault := self._fault_in(text):
            self.rejected[fault] += 1
            return None
        text = await self._hooks.rewritten(self._scene, text)
        if not text or await self._vetoed(text):
            return None
        return text

    def _fault_in(self, text: str) -> str | None:
        scene = self._scene
        persona = scene.role.persona
        if not text.strip("… "):
            return "empty"

        examples = [line.removeprefix(f"{persona.name}: ") for line in persona.examples.splitlines()]
        replies = [turn.text for turn in scene.history if turn.persona]
        if gist(text) in self._recent or any(alike(text, line) for line in replies + examples):
            return "repeat"

        messages = [turn.text for turn in scene.history if not turn.persona]
        quotes = [note.quotes for note in scene.notes]
        if any(_reads_back(text, line) for line in messages + quotes):
            return "echo"

        if any(_pastes(text, note.text) for note in scene.notes):
            return "pasted note"
        return None

    async def _stream(self, request: Request, watch: Stopwatch, begun: str) -> Done | None:
        """Shows the text as it is approved. None if a veto ended it early."""
        shown = begun
        async with aclosing(self._worker.generate(request)) as updates:
            async for update in updates:
                watch.tick()
                if isinstance(update, Done):
                    return update
                if self._hooks.rewrite:
                    continue
                raw = begun + self._scene.role.layout.vocabulary.decode(update)
                text = self._cleaner.so_far(raw, whole_sentences=bool(self._hooks.veto))
                if len(text) <= len(shown) or any(earlier.startswith(gist(text)) for earlier in self._recent):
                    continue
                if await self._vetoed(text):
                    break
                self._show(Draft(self._scene.role, shown := text))
        return None

    async def _vetoed(self, text: str) -> bool:
        if reason := await self._hooks.objection(self._scene, text):
            self.rejected[reason] += 1
        return bool(reason)


def _reads_back(text: str, message: str) -> bool:
    """To "my sister lives in York", "your sister lives in York" is an answer and no echo."""
    turned_round = ABOUT_ME.search(message) and not ABOUT_ME.search(text)
    return alike(text, message) and not turned_round


def _pastes(text: str, note: str) -> bool:
    """Whether the text holds the note as the prompt shows it, or a long stretch of it."""
    return f"[{note[:20]}" in text or not set(runs(text, PASTED_WORDS)).isdisjoint(runs(note, PASTED_WORDS))
