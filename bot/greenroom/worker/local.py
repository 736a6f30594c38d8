"""A worker on this machine: starts its process, feeds it, and replaces it when it dies or hangs."""

import asyncio
import itertools
import logging
import os
import pickle
import sys
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from greenroom.config.settings import ModelSettings
from greenroom.config.token import VARIABLE
from greenroom.engine.request import Done, Event, Failed, Request, Token
from greenroom.errors import UserError
from greenroom.worker.interface import Busy, Status, WorkerError
from greenroom.worker.messages import HEADER, Cancel, CannotLoad, Loading, ReadAhead, Ready, Submit, pack

log = logging.getLogger(__name__)

LOAD_SECONDS = 900
LONGEST_PAUSE = 60


@dataclass
class _Job:
    request: Request
    updates: asyncio.Queue[tuple[int, ...] | Done | Failed | Busy] = field(default_factory=asyncio.Queue)
    tokens: tuple[int, ...] = ()
    suspect: bool = False  # it was running when a worker died


class LocalWorker:
    """Requests may be made at once; they wait until the model is loaded."""

    # -P keeps the current folder off the import path, where a user's torch.py or discord.py would shadow ours.
    command: tuple[str, ...] = (sys.executable, "-P", "-m", "greenroom.worker.process")

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._ids = itertools.count()
        self._jobs: dict[int, _Job] = {}
        self._sent: set[int] = set()
        self._pipe: asyncio.StreamWriter | None = None  # set while a worker is ready
        self._watchdog: asyncio.Timeout | None = None
        self._first_load: asyncio.Future[str | None] = asyncio.Future()  # its problem, if it had one
        self._where = ""

    async def __aenter__(self) -> Self:
        self._process = await self._spawn()
        self._supervisor = asyncio.create_task(self._supervise())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._supervisor.cancel()
        await asyncio.wait([self._supervisor])
        await self._kill()

    @property
    def pid(self) -> int:
        return self._process.pid

    async def ready(self) -> None:
        """Waits for the first load, and raises UserError if that fails."""
        if problem := await asyncio.shield(self._first_load):
            raise UserError(problem)

    async def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        if len(self._jobs) >= self._settings.max_queue:
            self._make_room(request.server)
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

    def status(self) -> Status:
        where = self._where if self._pipe else "loading"
        return Status(self._settings.name, where, len(self._jobs), self._settings.max_queue)

    def read_ahead(self, channel: str, prompts: list[tuple[int, ...]]) -> None:
        # Only a hint, so it is dropped rather than piled up behind a worker that is not listening.
        if self._pipe and not self._pipe.transport.get_write_buffer_size():
            self._pipe.write(pack(ReadAhead(channel, prompts)))

    def _make_room(self, server: str) -> None:
        """Sheds the newest request of the server that has the most, or else refuses this one."""
        shares = Counter(job.request.server for job in self._jobs.values())
        ((greediest, share),) = shares.most_common(1)
        if share <= shares[server] + 1:
            raise Busy
        newest = max(id for id, job in self._jobs.items() if job.request.server == greediest)
        self._jobs[newest].updates.put_nowait(Busy())
        self._cancel(newest)

    def _cancel(self, id: int) -> None:
        if id in self._sent and self._pipe:
            self._pipe.write(pack(Cancel(id)))
        self._forget(id)

    async def _spawn(self) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            *self.command,
            self._settings.name,
            self._settings.model_dump_json(exclude={"name", "max_queue", "hang_seconds"}),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name != VARIABLE},
            start_new_session=True,
        )

    async def _kill(self) -> None:
        self._pipe = self._watchdog = None
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()

    async def _supervise(self) -> None:
        pause = 0
        while True:
            started = asyncio.get_running_loop().time()
            problem = await self._attend()
            was_ready, was_working = self._pipe is not None, bool(self._sent)
            await self._kill()
            if not self._first_load.done():
                self._first_load.set_result(problem)
                return
            log.error("%s Restarting the worker.", problem)
            self._assign_blame(was_ready)
            # A worker that cannot even start or sit idle is retried ever more slowly.
            healthy = was_working or (was_ready and asyncio.get_running_loop().time() - started > LONGEST_PAUSE)
            await asyncio.sleep(0 if healthy else pause)
            pause = 0 if healthy else min(2 * pause + 1, LONGEST_PAUSE)
            self._process = await self._spawn()

    async def _attend(self) -> str:
        """Handles what the process says until it is of no more use, and returns why."""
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
                            self._expect_word_in(self._settings.hang_seconds if self._sent else None)
                            for event in events:
                                self._on_event(event)
        except TimeoutError:
            return "The model's worker stopped responding."
        except asyncio.IncompleteReadError:
            return "The model's worker died. If this repeats, the model may need more memory than there is."

    def _on_ready(self, where: str) -> None:
        log.info("%s is running on %s.", self._settings.name, where)
        self._where, self._pipe = where, self._process.stdin
        if not self._first_load.done():
            self._first_load.set_result(None)
        self._expect_word_in(None)
        self._dispatch()

    def _on_event(self, event: Event) -> None:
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
                    self._expect_word_in(self._settings.hang_seconds)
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
