"""Running a command's coroutine until it ends, or until Ctrl-C or SIGTERM."""

import asyncio
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any


def until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Either signal cancels the work, so that its clean-up runs."""

    async def stoppable() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM):
            # Not loop.add_signal_handler, which Windows lacks.
            signal.signal(number, lambda *_: task.done() or loop.call_soon_threadsafe(task.cancel))
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(stoppable())


async def together(*work: Coroutine[Any, Any, None]) -> None:
    """Like a task group, but the first error comes out as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in work:
                group.create_task(coroutine)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
