"""Producing one reply: asking the worker, and trying again until the text is fit to show."""

import logging
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from greenroom.chat.cleaning import Cleaner
from greenroom.chat.types import Draft, Hooks, Scene
from greenroom.engine.request import Done, Request
from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.text import gist
from greenroom.worker.completion import Completion, Stopwatch
from greenroom.worker.interface import Worker

log = logging.getLogger(__name__)

ATTEMPTS = 4
REMEMBERED_REPLIES = 5


class Writer:
    def __init__(
        self, worker: Worker, vocabulary: Vocabulary, hooks: Hooks, scene: Scene, show: Callable[[Draft], None]
    ) -> None:
        self._worker, self._vocabulary, self._hooks, self._scene, self._show = worker, vocabulary, hooks, scene, show
        role = scene.role
        speakers = {turn.speaker for turn in scene.history}
        self._cleaner = Cleaner(role.persona.name, speakers, role.persona.multiline, role.decoding.stop_strings)
        own = [turn.text for turn in scene.history if turn.persona == role.id]
        self._recent = [gist(text) for text in own[-REMEMBERED_REPLIES:]]

    async def write(self, first: Request, watch: Stopwatch, before: str, begun: str) -> tuple[str, Completion] | None:
        """None if every attempt was empty, a repeat, or vetoed.

        `before` is a text that this one replaces, and `begun` one that it continues.
        """
        self._recent.append(gist(before))
        strategy = replace(first.strategy, stop_strings=self._cleaner.stop_strings, reply_only=True, go_on=bool(begun))
        for attempt in range(ATTEMPTS):
            request = replace(first, strategy=strategy, seed=first.seed + attempt)
            done = await self._stream(request, watch, begun)
            for candidate in done.candidates if done else ():
                text = self._cleaner.final(begun + candidate.text)
                if done and text and gist(text) not in self._recent and not await self._vetoed(text):
                    return text, Completion(request, candidate, done.cached_tokens, *watch.read())
            # A search would only find the same text again, and a model that is stuck in a rut needs a push.
            if attempt or not strategy.do_sample:
                warmer = max(strategy.temperature, 0.8 + 0.2 * attempt)
                strategy = replace(strategy, do_sample=True, num_beams=1, temperature=warmer, top_k=40, top_p=1)
        return None

    async def _stream(self, request: Request, watch: Stopwatch, begun: str) -> Done | None:
        """Shows the text as it is approved. None if a veto ended it early."""
        shown = begun
        async with aclosing(self._worker.generate(request)) as updates:
            async for update in updates:
                watch.tick()
                if isinstance(update, Done):
                    return update
                raw = begun + self._vocabulary.decode(update)
                text = self._cleaner.so_far(raw, whole_sentences=bool(self._hooks.veto))
                if len(text) <= len(shown) or any(earlier.startswith(gist(text)) for earlier in self._recent):
                    continue
                if await self._vetoed(text):
                    break
                self._show(Draft(self._scene.role, shown := text))
        return None

    async def _vetoed(self, text: str) -> bool:
        for veto in self._hooks.veto:
            try:
                if await veto(self._scene, text):
                    return True
            except Exception:
                log.exception("A veto hook failed, so the reply is withheld.")
                return True
        return False


async def gather_notes(hooks: Hooks, scene: Scene) -> list[str]:
    notes: list[str] = []
    for hook in hooks.context:
        try:
            notes += await hook(scene)
        except Exception:
            log.exception("A context hook failed, so the reply goes without its notes.")
    return notes
