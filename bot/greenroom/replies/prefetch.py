"""Having the model read a channel's next prompt before anyone waits for it."""

import asyncio
from contextlib import suppress

from cachetools import TTLCache

from greenroom.domain import ChannelRef, Turn
from greenroom.errors import StoreError
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolver import persona_in
from greenroom.replies.history import read_window, save_window_start
from greenroom.replies.queue import ReplyQueue
from greenroom.store.store import Store
from greenroom.tasks import cancel_and_wait, start_task
from greenroom.worker.interface import Worker
from greenroom.worker.messages import ReadAhead

LIVE_SECONDS = 15 * 60  # This counts from a reply, so a channel that only chats among itself costs the model nothing.
SETTLE_SECONDS = 0.02  # This lets a reply go out first, and a burst of messages count as one.


class Prefetcher:
    """Fills the model's cache for the channels that have talked to the bot lately."""

    def __init__(self, catalog: Catalog, store: Store, worker: Worker, queue: ReplyQueue) -> None:
        self._catalog = catalog
        self._store = store
        self._worker = worker
        self._queue = queue
        self._live: TTLCache[ChannelRef, bool] = TTLCache(100_000, LIVE_SECONDS)
        self._newest: dict[ChannelRef, Turn] = {}
        self._task: asyncio.Task[None] | None = None

    def replied(self, place: ChannelRef, turn: Turn) -> None:
        self._live[place] = True
        self.heard(place, turn)

    def heard(self, place: ChannelRef, turn: Turn) -> None:
        if place not in self._live:
            return
        self._newest[place] = turn
        if not self._task or self._task.done():
            self._task = start_task(self._work(), "Reading ahead")

    async def close(self) -> None:
        await cancel_and_wait(self._task)

    async def _work(self) -> None:
        """It takes one channel at a time with a pause before each, which also caps what this costs a busy bot."""
        while self._newest:
            await asyncio.sleep(SETTLE_SECONDS)
            place = next(iter(self._newest))
            with suppress(StoreError):  # The next reply will report it.
                await self._read_ahead(place, self._newest.pop(place))

    async def _read_ahead(self, place: ChannelRef, newest: Turn) -> None:
        role = persona_in(self._catalog, await self._store.channels.get(place))
        window = await read_window(self._store, role, newest.id)
        if not window or any(job.is_unwritten for job in self._queue.active_in(place.id)):
            return
        prompts = window.foresee()
        await save_window_start(self._store, window, prompts[0])
        self._worker.read_ahead(ReadAhead(place.id, [prompt.tokens for prompt in prompts], role.model, role.adapter))
