"""Work that runs in the background. Every such task starts here, so that none can die unseen."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from greenroom.errors import UserError

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 1.0

Result = TypeVar("Result")


def start_task(work: Coroutine[Any, Any, Result], name: str) -> asyncio.Task[Result]:
    """Like `asyncio.create_task`, but an error is logged at once, under the task's name."""
    task = asyncio.create_task(work, name=name)
    task.add_done_callback(_report)
    return task


def _report(task: asyncio.Task[Any]) -> None:
    error = None if task.cancelled() else task.exception()
    if error:
        _log_failure(task.get_name(), error)


def _log_failure(name: str, error: BaseException) -> None:
    log.error("%s failed: %s", name, error, exc_info=None if isinstance(error, UserError) else error)


async def cancel_and_wait(*tasks: asyncio.Task[Any] | None) -> None:
    started = [task for task in tasks if task]
    for task in started:
        task.cancel()
    if started:
        await asyncio.wait(started)


class BackgroundTasks:
    """Tasks that are held until they end, and can be cancelled together."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Result], name: str) -> asyncio.Task[Result]:
        task = start_task(work, name)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        await cancel_and_wait(*self._tasks)


class Periodic:
    """Runs a job at an interval, and sooner on request. A run that fails is logged and tried again."""

    def __init__(self, job: Callable[[], Awaitable[None]], *, name: str, seconds: float) -> None:
        self._job = job
        self._name = name
        self._seconds = seconds
        self._retry_seconds = FIRST_RETRY_SECONDS
        self._retry_timer: asyncio.TimerHandle | None = None
        self._due = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def run_now(self) -> None:
        """The first call also starts the interval."""
        self._due.set()
        self._task = self._task or start_task(self._repeat(), self._name)

    def retry_soon(self) -> None:
        """Asks for an early run. The pause doubles while such requests keep coming, up to the usual interval."""
        if self._task and not self._retry_timer:
            self._retry_timer = asyncio.get_running_loop().call_later(self._retry_seconds, self._retry)
            self._retry_seconds = min(2 * self._retry_seconds, self._seconds)

    async def stop(self) -> None:
        await cancel_and_wait(self._task)
        self._task = None

    def _retry(self) -> None:
        self._retry_timer = None
        self._due.set()

    async def _repeat(self) -> None:
        while True:
            self._due.clear()
            try:
                await self._job()
            except Exception as error:
                _log_failure(self._name, error)
                self.retry_soon()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds):
                    await self._due.wait()
            if not (self._due.is_set() or self._retry_timer):  # A whole interval has passed without trouble.
                self._retry_seconds = FIRST_RETRY_SECONDS
