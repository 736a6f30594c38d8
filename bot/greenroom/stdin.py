"""Reading standard input without holding up the event loop."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress


async def input_lines() -> AsyncIterator[str]:
    """Standard input, read on a daemon thread: no event loop can wait on every kind of stdin."""
    loop = asyncio.get_running_loop()
    lines = asyncio.Queue[str]()
    wanted = threading.Semaphore(0)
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
