"""A worker's process, seen from the bot: starts it, feeds it, and replaces it when it dies or hangs."""

import asyncio
import itertools
import logging
import os
import pickle
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar

from greenroom.config.credentials import SECRETS
from greenroom.engine.request import Done, Event, Failed, Token
from greenroom.errors import UserError
from greenroom.tasks import start_task
from greenroom.worker.interface import Busy, WorkerError
from greenroom.worker.messages import HEADER, Cancel, CannotLoad, Loading, Ready, Scores, Submit, pack

log = logging.getLogger(__name__)

LOAD_SECONDS = 900
LONGEST_PAUSE = 60


Work = TypeVar("Work")
Update = tuple[int, ...] | Done | Scores


@dataclass
class _Job(Generic[Work]):
    request: Work
    updates: asyncio.Queue[Update | Failed | Busy] = field(default_factory=asyncio.Queue)
    tokens: tuple[int, ...] = ()
    suspect: bool = False  # it was running when a worker died


class Supervised(Generic[Work]):
    """Requests may be made at once; they wait until the process has loaded."""

    def __init__(self, title: str, command: tuple[str, ...], hang_seconds: float) -> None:
        self._title, self._command, self._hang_seconds = title, command, hang_seconds
        self._process: asyncio.subprocess.Process | None = None
        self._ids = itertools.count()
        self._jobs: dict[int, _Job[Work]] = {}
        self._sent: set[int] = set()
        self._pipe: asyncio.StreamWriter | None = None  # set while a worker is ready
        self._watchdog: asyncio.Timeout | None = None
        self._first_load: asyncio.Future[str | None] = asyncio.Future()  # its problem, if it had one
        self._where = ""

    async def __aenter__(self) -> Self:
        with suppress(OSError):  # The supervisor tries again, and reports it.
            self._process = await self._spawn()  # This starts now, since the caller may not yield for a while.
        self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    def start(self) -> None:
        self._supervisor = start_task(self._supervise(), "Supervising a worker")

    async def stop(self) -> None:
        self._supervisor.cancel()
        await asyncio.wait([self._supervisor])
        await self._kill()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def ready(self) -> None:
        """Waits for the first load, and raises UserError if that fails."""
        if problem := await asyncio.shield(self._first_load):
            raise UserError(problem)

    async def _run(self, request: Work) -> AsyncGenerator[Update, None]:
        if self._first_load.done() and self._first_load.result():
            raise WorkerError(self._first_load.result())
        self._make_room(request)
        id = next(self._ids)
        self._jobs[id] = job = _Job(request)
        try:
            self._dispatch()
            while isinstance(update := await job.updates.get(), tuple):
                yield update
        finally:
            self._cancel(id)
        if isinstance(update, Failed):
            raise WorkerError(update.reason)
        if isinstance(update, Busy):
            raise update
        yield update

    def _make_room(self, request: Work) -> None:
        """Where the queue has a limit."""

    def _cancel(self, id: int) -> None:
        if id in self._sent and self._pipe:
            self._pipe.write(pack(Cancel(id)))
        self._forget(id)

    async def _spawn(self) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            *self._command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in SECRETS},
            start_new_session=True,
        )

    async def _kill(self) -> None:
        self._pipe = self._watchdog = None
        if process := self._process:
            assert process.stdin
            process.stdin.close()
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
        self._process = None

    async def _supervise(self) -> None:
        pause = 0
        while True:
            started = asyncio.get_running_loop().time()
            problem = await self._attend()
            was_ready, was_working = self._pipe is not None, bool(self._sent)
            await self._kill()
            if not self._first_load.done():
                self._first_load.set_result(problem)
                self._assign_blame(was_ready=False)
                return
            log.error("%s Restarting the worker.", problem)
            self._assign_blame(was_ready)
            # A worker that cannot even start or sit idle is retried ever more slowly.
            healthy = was_working or (was_ready and asyncio.get_running_loop().time() - started > LONGEST_PAUSE)
            await asyncio.sleep(0 if healthy else pause)
            pause = 0 if healthy else min(2 * pause + 1, LONGEST_PAUSE)

    async def _attend(self) -> str:
        """Handles what the process says until it is of no more use, and returns why."""
        try:
            self._process = self._process or await self._spawn()
        except OSError as error:
            return f"{self._title} could not be started ({error.strerror}). Check the memory and the process limit."
        output = self._process.stdout
        assert output
        try:
            # No deadline at first: a download takes as long as it takes.
            async with asyncio.timeout(None) as self._watchdog:
                while True:
                    (size,) = HEADER.unpack(await output.readexactly(HEADER.size))
                    match pickle.loads(await output.readexactly(size)):
                        case CannotLoad(reason):
                            return reason
                        case Loading():
                            self._expect_word_in(LOAD_SECONDS)
                        case Ready(where):
                            self._on_ready(where)
                        case events:
                            self._expect_word_in(self._hang_seconds if self._sent else None)
                            for event in events:
                                self._on_event(event)
        except TimeoutError:
            return f"{self._title} stopped responding."
        except asyncio.IncompleteReadError:
            return f"{self._title} died. If this repeats, the model may need more memory than there is."
        except Exception as error:  # Requests would wait for ever if this task ended.
            log.exception("%s sent something that cannot be handled.", self._title)
            return f"{self._title} failed ({type(error).__name__})."

    def _on_ready(self, where: str) -> None:
        assert self._process
        self._where, self._pipe = where, self._process.stdin
        if not self._first_load.done():
            self._first_load.set_result(None)
        self._expect_word_in(None)
        self._dispatch()

    def _on_event(self, event: Event | Scores) -> None:
        if not (job := self._jobs.get(event.id)):
            return
        if isinstance(event, Token):
            job.tokens += (event.token,)
            job.updates.put_nowait(job.tokens)
        else:
            job.updates.put_nowait(event)
            self._forget(event.id)

    def _assign_blame(self, was_ready: bool) -> None:
        """Running requests get a second try, each alone. One that is running at a second death is the likely cause."""
        sent, self._sent = self._sent, set()
        for id, job in list(self._jobs.items()):
            if not was_ready:
                self._on_event(Failed(id, "the model could not be loaded"))
            elif id in sent and job.suspect:
                self._on_event(Failed(id, "the worker died twice on this request"))
            elif id in sent:
                job.suspect, job.tokens = True, ()

    def _dispatch(self) -> None:
        if not self._pipe:
            return
        suspects = [id for id, job in self._jobs.items() if job.suspect]
        for id in suspects[:1] or self._jobs:
            if id not in self._sent:
                if not self._sent:
                    self._expect_word_in(self._hang_seconds)
                self._sent.add(id)
                self._pipe.write(pack(Submit(id, self._jobs[id].request)))

    def _forget(self, id: int) -> None:
        self._jobs.pop(id, None)
        self._sent.discard(id)
        if self._pipe and not self._sent:
            self._expect_word_in(None)
        self._dispatch()

    def _expect_word_in(self, seconds: float | None) -> None:
        if self._watchdog and not self._watchdog.expired():
            self._watchdog.reschedule(None if seconds is None else asyncio.get_running_loop().time() + seconds)
