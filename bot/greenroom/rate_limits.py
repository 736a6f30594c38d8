"""Counting events in a sliding window, for the bot's own rate limits and for those of Discord."""

import asyncio
import time
from collections import deque
from collections.abc import Hashable

from cachetools import TTLCache


class RateLimit:
    """Allows so many events in any span of so many seconds, separately for each key."""

    def __init__(self, most: int, seconds: float) -> None:
        self.most = most
        self._seconds = seconds
        self._times: TTLCache[Hashable, deque[float]] = TTLCache(100_000, seconds)

    def take(self, key: Hashable = None) -> bool:
        """Counts an event if there is room for it, and returns whether there was."""
        if len(self._recent(key)) >= self.most:
            return False
        self.count(key)
        return True

    async def wait_and_take(self, key: Hashable = None) -> None:
        while not self.take(key):
            await asyncio.sleep(self._seconds / 20)

    def count(self, key: Hashable = None) -> None:
        """Counts an event that has happened whether there was room or not."""
        times = self._recent(key)
        times.append(time.monotonic())
        self._times[key] = times

    def _recent(self, key: Hashable) -> deque[float]:
        times = self._times.get(key, deque())
        while times and times[0] <= time.monotonic() - self._seconds:
            times.popleft()
        return times
