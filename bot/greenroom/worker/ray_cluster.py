"""Workers on a Ray cluster. Ray places them, restarts them and carries the tokens; this chooses among them."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any, Self

import ray
from cachetools import LRUCache
from ray.exceptions import RayActorError, RayError

from greenroom.config.settings import ModelSettings
from greenroom.engine.request import Done, Request
from greenroom.errors import UserError
from greenroom.tasks import start_task
from greenroom.worker.interface import Busy, Status, WorkerError
from greenroom.worker.local import LocalWorker
from greenroom.worker.messages import ReadAhead
from greenroom.worker.pool import Pool

log = logging.getLogger(__name__)

OVERLOADED = 8  # requests more than the idlest worker has, at which a cold cache there is the shorter wait
TRIES = 3


class Host:
    """The actor: the same supervised workers as on one machine. Failures come back as values, with no traceback."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._own: LocalWorker | None = None

    async def ready(self) -> str | None:
        """The problem, if there is one."""
        if not self._own:
            self._own = LocalWorker(self._settings)
            self._own.start()
            self._pool = Pool(self._own, self._settings)
        try:
            await self._own.ready()
        except UserError as error:
            self._own = None
            return str(error)
        return None

    async def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done | WorkerError, None]:
        try:
            if problem := await self.ready():
                raise WorkerError(problem)
            async with aclosing(self._pool.generate(request)) as updates:
                async for update in updates:
                    yield update
        except WorkerError as error:
            yield error

    async def read_ahead(self, ahead: ReadAhead) -> None:
        if self._own:
            self._pool.read_ahead(ahead)


@dataclass(eq=False)
class Member:
    actor: Any
    up: bool = False
    running: int = 0
    watching: asyncio.Task[None] | None = None


class RayWorkers:
    def __init__(self, settings: ModelSettings) -> None:
        assert settings.ray
        self._settings, self._ray = settings, settings.ray
        self.members: list[Member] = []
        self._homes: LRUCache[str, Member] = LRUCache(100_000)  # by channel: who has its cache
        self._any_up = asyncio.Event()
        self._first: asyncio.Future[str | None] = asyncio.Future()

    async def __aenter__(self) -> Self:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        try:
            await asyncio.to_thread(ray.init, self._ray.address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, RuntimeError, RayError) as error:
            raise UserError(f"model.ray.address: Ray cannot be joined ({error}). Check `ray status`.") from None
        gpus = 0 if self._settings.device == "cpu" else int(ray.cluster_resources().get("GPU", 0))
        needs = {"num_gpus": min(gpus, 1), "num_cpus": self._settings.threads or 1}
        kind = ray.remote(max_restarts=-1, scheduling_strategy="SPREAD", **needs)(Host)  # type: ignore[call-overload]
        self.members = [Member(kind.remote(self._settings)) for _ in range(self._ray.workers or gpus or 1)]
        log.info("Waiting for %d workers on Ray, each with %s.", len(self.members), needs)
        for member in self.members:
            self._wait_for(member)
        return self

    async def __aexit__(self, *_: object) -> None:
        for member in self.members:
            if member.watching:
                member.watching.cancel()
            ray.kill(member.actor)
        await asyncio.to_thread(ray.shutdown)

    async def ready(self) -> None:
        """When the first worker is."""
        if problem := await asyncio.shield(self._first):
            raise UserError(problem)

    def status(self) -> Status:
        up = sum(member.up for member in self.members)
        running, capacity = sum(member.running for member in self.members), self._settings.max_queue * max(up, 1)
        return Status(
            self._settings.name, f"Ray, {up} of {len(self.members)} workers up", running, capacity, max(up, 1)
        )

    def read_ahead(self, ahead: ReadAhead) -> None:
        if (member := self._homes.get(ahead.channel)) and member.up:
            member.actor.read_ahead.remote(ahead)

    async def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        """If its worker dies, a request starts again on another, with the same seed."""
        for _ in range(TRIES):
            member = await self._choose(request.channel)
            member.running += 1
            stream, finished = member.actor.generate.remote(request), False
            try:
                async for reference in stream:
                    update = await reference
                    finished = not isinstance(update, tuple)
                    if isinstance(update, WorkerError):
                        raise update
                    yield update
                    if finished:
                        return
            except RayActorError:
                self._wait_for(member)
            except RayError as error:
                raise WorkerError(f"Ray failed: {type(error).__name__}") from None
            finally:
                member.running -= 1
                if not finished and ray.is_initialized():
                    ray.cancel(stream)
        raise WorkerError("the workers died on this request")

    async def _choose(self, channel: str) -> Member:
        while not (up := [member for member in self.members if member.up]):
            self._any_up.clear()
            try:
                await asyncio.wait_for(self._any_up.wait(), self._settings.hang_seconds)
            except TimeoutError:
                raise Busy from None
        idlest, home = min(up, key=lambda member: member.running), self._homes.get(channel)
        if home not in up or home.running - idlest.running >= min(OVERLOADED, self._settings.max_queue):
            self._homes[channel] = home = idlest
            self.members.append(self.members.pop(self.members.index(home)))  # so that equally idle ones take turns
        return home

    def _wait_for(self, member: Member) -> None:
        async def watch() -> None:
            while not member.up:
                with suppress(RayError):  # it is being restarted
                    problem = await member.actor.ready.remote()
                    if not self._first.done():
                        self._first.set_result(problem)
                    elif problem:
                        log.error("A worker on Ray cannot start: %s", problem)
                        await asyncio.sleep(60)
                    member.up = not problem
                await asyncio.sleep(0 if member.up else 0.5)
            self._any_up.set()

        if member.up:
            log.warning("A worker on Ray died. Its channels move to the others.")
        member.up = False
        if not member.watching or member.watching.done():
            member.watching = start_task(watch(), "Waiting for a worker on Ray")
