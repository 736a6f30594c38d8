"""Taking one ask to its end: a stored reply, a notice, or nothing."""

import asyncio
import logging
import secrets
import time
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing

from greenroom.domain import Turn
from greenroom.personas.resolved import ResolvedPersona
from greenroom.personas.resolver import PersonaResolver
from greenroom.replies.history import HistoryReader
from greenroom.replies.inspection import Details
from greenroom.replies.queue import ReplyJob, ReplyQueue
from greenroom.replies.triggers import Triggers
from greenroom.replies.updates import BROKEN, CANNOT_SAVE, LOST_FOR_WORDS, TOO_BUSY, TOO_FAST, Notice, Reply, Update
from greenroom.store.queue import StoreError
from greenroom.store.store import Store
from greenroom.worker.completion import Stopwatch
from greenroom.worker.interface import Busy, Worker, WorkerError
from greenroom.writing.hooks import Hooks
from greenroom.writing.scene import Draft
from greenroom.writing.writer import Writer

log = logging.getLogger(__name__)

WAITING_PER_CHANNEL = 16
# In a channel's line. By then the conversation has moved on; and a crowded worker will add a wait of its own.
STALE_SECONDS, STALE_WHEN_CROWDED = 60, 10


class Answering:
    def __init__(
        self,
        store: Store,
        worker: Worker,
        views: HistoryReader,
        resolver: PersonaResolver,
        triggers: Triggers,
        asks: ReplyQueue,
        hooks: Hooks,
    ) -> None:
        self._store, self._worker, self._views, self._resolver = store, worker, views, resolver
        self._triggers, self._asks, self._hooks = triggers, asks, hooks
        self.recent_ms: deque[float] = deque(maxlen=100)

    async def answer(self, ask: ReplyJob, seed: int | None) -> AsyncGenerator[Update, None]:
        """The channel's turn lasts until the caller has dealt with the last update, so replies show in order."""
        channel = ask.owed.place.id
        try:
            if refusal := self._refusal(ask):
                ask.end("cancelled")
                yield refusal
            await asyncio.sleep(0 if ask.ended else ask.wait)
            if ask.ended and ask.task == "write":
                await self._store.replies.drop(ask.owed.id)
                return
            async with self._asks.lines[channel].lock, aclosing(self._in_turn(ask, seed)) as updates:
                async for update in updates:
                    yield update
        except StoreError as error:  # the reply stays owed
            log.error("No reply in channel %s: %s", channel, error)
            yield CANNOT_SAVE
        finally:
            self._asks.remove(ask)

    def _refusal(self, ask: ReplyJob) -> Notice | None:
        if ask.ended or ask.task == "show":
            return None
        if len(self._asks.waiting_in(ask.owed.place.id)) > WAITING_PER_CHANNEL:
            return TOO_BUSY
        return None if self._triggers.charge(ask) else TOO_FAST

    def _is_stale(self, ask: ReplyJob) -> bool:
        status = self._worker.status()
        limit = STALE_WHEN_CROWDED if 2 * status.queued > status.capacity else STALE_SECONDS
        return time.monotonic() - ask.since - ask.wait > limit

    async def _in_turn(self, ask: ReplyJob, seed: int | None) -> AsyncGenerator[Update, None]:
        owed = ask.owed
        channel = await self._store.channels.get(owed.place)
        role = self._resolver.cast(channel, owed.persona)
        before = await self._store.turns.get(owed.turn) if owed.turn else None
        if ask.task != "show" and not ask.ended:
            if notice := await self._resolver.drop_lost_choices(owed.place, channel):
                yield notice
            try:
                if self._is_stale(ask):
                    raise Busy
                async with aclosing(self._write(ask, role, before, seed)) as updates:
                    async for update in updates:
                        yield update
                        if isinstance(update, Reply):
                            return
            except StoreError:
                raise
            except Busy:
                yield TOO_BUSY
            except Exception as error:
                log.error(
                    "No reply in channel %s: %s", owed.place.id, error, exc_info=not isinstance(error, WorkerError)
                )
                yield BROKEN
        if not owed.turn:
            await self._store.replies.drop(owed.id)
        elif kept := await self._store.turns.get(owed.turn):  # nothing new, so what is stored should be showing
            yield Reply(role, kept)

    async def _write(
        self, ask: ReplyJob, role: ResolvedPersona, before: Turn | None, seed: int | None
    ) -> AsyncGenerator[Update, None]:
        owed, watch = ask.owed, Stopwatch(ask.since + ask.wait)
        start = owed.details["start"] if owed.details else None  # a second go sees what the first saw
        if not (view := await self._views.open(owed.trigger, role, start, owed.turn)):
            return
        begun = before.text if before and ask.task == "continue" else ""
        scene = await self._hooks.with_notes(view.scene(owed.place))
        prompt = view.prompt(scene, begun)
        if start is None:
            await self._views.keep_start(view, prompt)
        if ask.ended:
            return

        seed = secrets.randbits(31) if seed is None else seed
        request = scene.request(prompt.tokens, seed)
        drafts: asyncio.Queue[Draft | None] = asyncio.Queue()
        writer = Writer(self._worker, self._hooks, scene, drafts.put_nowait)
        ask.writing = asyncio.create_task(writer.write(request, watch, before.text if before else "", begun))
        ask.writing.add_done_callback(lambda _: drafts.put_nowait(None))
        text, completion = "", None
        try:
            while draft := await drafts.get():
                text = draft.text
                yield draft
        finally:
            ask.writing.cancel()
        if not ask.writing.cancelled():
            if not (written := ask.writing.result()):
                log.warning("No reply in channel %s: all were rejected, as %s.", owed.place.id, dict(writer.rejected))
                yield LOST_FOR_WORDS
                return
            text, completion = written
            self.recent_ms.append(completion.total_ms)
        if text and ask.ended != "cancelled":
            ask.seen = True
            details = Details.of(view, prompt, begun, seed, completion, writer.rejected)
            if turn := await self._store.replies.write(owed, role.id, role.persona.name, text, details):
                yield Reply(role, turn, completion)
