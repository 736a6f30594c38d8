"""Deciding when a channel's next prompt is worth reading ahead."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from greenroom.store.records import Turn
from greenroom.store.store import StoreError

LIVE_SECONDS = 15 * 60  # after a reply; a channel that only chats among itself costs the model nothing
SETTLE_SECONDS = 0.02  # lets a reply go out first, and a burst of messages count as one


class Foresight:
    def __init__(self, read_ahead: Callable[[Turn], Awaitable[None]]) -> None:
        self._read_ahead = read_ahead
        self._replied_at: dict[str, float] = {}
        self._newest: dict[str, Turn] = {}
        self._task: asyncio.Task[None] | None = None

    def replied(self, turn: Turn) -> None:
        self._replied_at[turn.channel] = time.monotonic()
        self.heard(turn)

    def heard(self, turn: Turn) -> None:
        if time.monotonic() - self._replied_at.get(turn.channel, -LIVE_SECONDS) < LIVE_SECONDS:
            self._newest[turn.channel] = turn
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
                await self._read_ahead(self._newest.pop(next(iter(self._newest))))
