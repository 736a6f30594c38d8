"""A language model in a process on this machine."""

import logging
import sys
from collections import Counter
from collections.abc import AsyncGenerator
from typing import cast

from greenroom.config.settings import ModelSettings
from greenroom.engine.request import Done, Request
from greenroom.worker.interface import Busy, Status
from greenroom.worker.messages import ReadAhead, pack
from greenroom.worker.supervised import Supervised

log = logging.getLogger(__name__)

ENGINE_OPTIONS = {"device", "precision", "window", "cache_mb", "threads"}


class LocalWorker(Supervised[Request]):
    # -P keeps the current folder off the import path, where a user's torch.py or discord.py would shadow ours.
    command: tuple[str, ...] = (sys.executable, "-P", "-m", "greenroom.worker.model_process")

    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self._announced = settings, False
        arguments = settings.name, settings.model_dump_json(include=ENGINE_OPTIONS)
        super().__init__("The model's worker", self.command + arguments, settings.hang_seconds)

    async def ready(self) -> None:
        await super().ready()
        if not self._announced:
            self._announced = True
            log.info("%s is running on %s.", self._settings.name, self._where)

    def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        return cast(AsyncGenerator[tuple[int, ...] | Done, None], self._run(request))

    def status(self) -> Status:
        where = self._where if self._pipe else "loading"
        return Status(self._settings.name, where, len(self._jobs), self._settings.max_queue)

    def read_ahead(self, ahead: ReadAhead) -> None:
        # Only a hint, so it is dropped rather than piled up behind a worker that is not listening.
        if self._pipe and not self._pipe.transport.get_write_buffer_size():
            self._pipe.write(pack(ahead))

    def _make_room(self, request: Request) -> None:
        """Sheds the newest request of the server that has the most, or else refuses this one."""
        if len(self._jobs) < self._settings.max_queue:
            return
        shares = Counter(job.request.server for job in self._jobs.values())
        ((greediest, share),) = shares.most_common(1)
        if share <= shares[request.server] + 1:
            raise Busy
        newest = max(id for id, job in self._jobs.items() if job.request.server == greediest)
        self._jobs[newest].updates.put_nowait(Busy())
        self._cancel(newest)
