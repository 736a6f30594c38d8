"""Calls to Discord that the bot may stop waiting for, or do without."""

import asyncio
import time
from collections import deque
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


async def to_its_end(call: Coroutine[Any, Any, Result]) -> Result:
    """Lets a call finish even if its caller is cancelled.

    A request that meets the global rate limit holds back all others until it has slept. discord.py never lets them
    go if that request is cancelled, and the bot would fall silent for good.
    """
    task = asyncio.create_task(call)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())  # nobody may be left to hear of an error
    return await asyncio.shield(task)


class Allowance:
    """Keeps optional calls to a part of Discord's global 50 a second, so that they never hold up a reply."""

    def __init__(self, per_second: int) -> None:
        self._times = deque([-1.0] * per_second, maxlen=per_second)

    def take(self) -> bool:
        if spare := time.monotonic() - self._times[0] >= 1:
            self._times.append(time.monotonic())
        return spare
