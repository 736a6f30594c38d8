"""Running a command's coroutine until it ends, or until Ctrl-C or SIGTERM."""

import asyncio
import signal
import sys
import threading
from collections.abc import AsyncIterator, Coroutine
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


async def input_lines() -> AsyncIterator[str]:
    """Standard input, read on a daemon thread: no event loop can wait on every kind of stdin."""
    loop, lines, wanted = asyncio.get_running_loop(), asyncio.Queue[str](), threading.Semaphore(0)
    # A second file object, because Python aborts at exit if a daemon thread is inside sys.stdin.
    stream = open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)  # noqa: SIM115

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            while wanted.acquire():
                loop.call_soon_threadsafe(lines.put_nowait, stream.readline())

    threading.Thread(target=read, daemon=True).start()
    while True:
        wanted.release()
        if not (line := await lines.get()):
            return
        yield line.rstrip("\r\n")
