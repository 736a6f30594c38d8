"""The bot's own model, and those that personas name: each in a process of its own, started on first use."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Self

from greenroom.config.settings import ModelSettings
from greenroom.engine.request import Done, Request
from greenroom.errors import UserError
from greenroom.worker.interface import Busy, Status, Worker, WorkerError
from greenroom.worker.local import LocalWorker
from greenroom.worker.messages import ReadAhead

PATIENCE_SECONDS = 60  # for a place among the loaded models


class Pool:
    def __init__(self, own: Worker, settings: ModelSettings) -> None:
        self._own, self._settings = own, settings
        self._guests: dict[str, LocalWorker] = {}  # least recently used first
        self._users: Counter[str] = Counter()
        self._changed = asyncio.Condition()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(guest.stop() for guest in self._guests.values()))

    async def ready(self) -> None:
        await self._own.ready()

    def status(self) -> Status:
        return self._own.status()

    def read_ahead(self, ahead: ReadAhead) -> None:
        if worker := self._guests.get(ahead.model) if ahead.model else self._own:
            worker.read_ahead(ahead)

    def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        return self._with_guest(request) if request.model else self._own.generate(request)

    async def _with_guest(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        name = request.model
        self._users[name] += 1
        try:
            guest = await self._guest(name)
            try:
                await guest.ready()
            except UserError as error:
                if self._guests.get(name) is guest:  # so that the next question tries again
                    del self._guests[name]
                raise WorkerError(f"{name}: {error}") from None
            async with aclosing(guest.generate(request)) as updates:
                async for update in updates:
                    yield update
        finally:
            self._users[name] -= 1
            async with self._changed:
                self._changed.notify_all()

    async def _guest(self, name: str) -> LocalWorker:
        guests, places = self._guests, self._settings.max_loaded - 1

        def idle() -> str | None:
            return next((other for other in guests if not self._users[other]), None)

        async with self._changed:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await self._changed.wait_for(lambda: name in guests or len(guests) < places or idle())
            except TimeoutError:
                raise Busy from None
            if name not in guests:
                if len(guests) >= places and (oldest := idle()):
                    await asyncio.shield(guests.pop(oldest).stop())
                guests[name] = LocalWorker(self._settings.model_copy(update={"name": name, "cache_mb": None}))
                guests[name].start()
            guests[name] = guests.pop(name)
            return guests[name]
