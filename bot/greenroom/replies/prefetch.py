"""Deciding when a channel's next prompt is worth reading ahead."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import TTLCache

from greenroom.domain import ChannelRef, Turn
from greenroom.store.queue import StoreError

LIVE_SECONDS = 15 * 60  # after a reply; a channel that only chats among itself costs the model nothing
SETTLE_SECONDS = 0.02  # lets a reply go out first, and a burst of messages count as one


class Prefetcher:
    def __init__(self, read_ahead: Callable[[ChannelRef, Turn], Awaitable[None]]) -> None:
        self._read_ahead = read_ahead
        self._live: TTLCache[ChannelRef, bool] = TTLCache(100_000, LIVE_SECONDS)
        self._newest: dict[ChannelRef, Turn] = {}
        self._task: asyncio.Task[None] | None = None

    def replied(self, place: ChannelRef, turn: Turn) -> None:
        self._live[place] = True
        self.heard(place, turn)

    def heard(self, place: ChannelRef, turn: Turn) -> None:
        if place in self._live:
            self._newest[place] = turn
            if not self._task or self._task.done():
                self._task = asyncio.create_task(self._work())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _work(self) -> None:
        """One channel at a time with a pause before each, which also caps what this costs a busy bot."""
        while self._newest:
            await asyncio.sleep(SETTLE_SECONDS)
            with suppress(StoreError):  # the next reply will report it
                place = next(iter(self._newest))
                await self._read_ahead(place, self._newest.pop(place))
