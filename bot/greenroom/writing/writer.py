"""Producing one reply: asking the worker, and trying again until the text is fit to show."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from greenroom.engine.request import Candidate, Done, Request, SamplingParams
from greenroom.prompt.text import gist
from greenroom.prompt.words import alike
from greenroom.worker.completion import Completion, Stopwatch
from greenroom.worker.interface import Worker
from greenroom.writing import ranking, steering
from greenroom.writing.cleaning import Cleaner
from greenroom.writing.hooks import Hooks
from greenroom.writing.scene import Draft, Scene

ATTEMPTS = 4
REMEMBERED_REPLIES = 5


class Writer:
    def __init__(
        self, worker: Worker, hooks: Hooks, scene: Scene, show: Callable[[Draft], None], attempts: int = ATTEMPTS
    ) -> None:
        self._attempts = attempts
        self._worker, self._hooks, self._scene, self._show = worker, hooks, scene, show
        role = scene.role
        speakers = {turn.speaker for turn in scene.history}
        stops = role.decoding.stop_strings + role.layout.stop_strings
        self._cleaner = Cleaner(role.persona.name, speakers, role.multiline, stops)
        own = [turn.text for turn in scene.history if turn.persona == role.id]
        self._recent = [gist(text) for text in own[-REMEMBERED_REPLIES:]]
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
                for text, candidate in await self._in_order(done.candidates, params, begun):
                    if self._is_stale(text):
                        continue
                    if (text := await self._hooks.rewritten(self._scene, text)) and not await self._vetoed(text):
                        return text, Completion(request, candidate, done.cached_tokens, *watch.read())
            # A search would only find the same text again, and a model that is stuck in a rut needs a push.
            if attempt or not params.do_sample:
                warmer = max(params.temperature, 0.8 + 0.2 * attempt)
                params = replace(params, do_sample=True, num_beams=1, temperature=warmer, top_k=40, top_p=1)
            params = replace(params, logit_bias=())  # they may be what was vetoed
        return None

    def _sampling_params(self, preset: SamplingParams, begun: str) -> SamplingParams:
        rows = preset.best_of
        if self._scene.role.decoding.best_of == "auto" and self._hooks.rank and preset.do_sample and preset.rows == 1:
            status = self._worker.status()
            rows = steering.rows_for(self._scene, status.queued // status.workers)
        logit_bias = steering.logit_bias(self._scene) if rows > 1 and not begun else ()
        stops = self._cleaner.stop_strings
        return replace(
            preset,
            best_of=rows,
            logit_bias=logit_bias,
            stop_strings=stops,
            reply_only=True,
            is_continuation=bool(begun),
        )

    async def _in_order(
        self, candidates: Sequence[Candidate], params: SamplingParams, begun: str
    ) -> list[tuple[str, Candidate]]:
        """Cleaned, and best first. Beams keep the search's own order."""
        texts = [self._cleaner.finish(begun, each.text, cut_off=each.finish_reason == "length") for each in candidates]
        pairs = list(zip(texts, candidates, strict=True))
        if params.best_of == 1:
            return pairs
        scores = await self._hooks.ranks(self._scene, texts)
        totals = {pair: score + ranking.fluency(pair[1]) for pair, score in zip(pairs, scores, strict=True)}
        return sorted(pairs, key=lambda pair: -totals[pair])

    def _is_stale(self, text: str) -> bool:
        scene = self._scene
        own = [*(turn.text for turn in scene.history if turn.persona), *scene.role.persona.examples.splitlines()]
        others = [*(turn.text for turn in scene.history if not turn.persona), *(note.quotes for note in scene.notes)]
        if not text.strip("… "):
            self.rejected["empty"] += 1
        elif gist(text) in self._recent or any(
            alike(text, line.removeprefix(f"{scene.role.persona.name}: ")) for line in own
        ):
            self.rejected["repeat"] += 1
        elif any(alike(text, other) for other in others):
            self.rejected["echo"] += 1
        else:
            return False
        return True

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
