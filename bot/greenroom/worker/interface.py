"""What the chat service needs of a model, wherever it runs."""

from collections.abc import AsyncGenerator
from typing import NamedTuple, Protocol

from greenroom.engine.request import Done, Request
from greenroom.worker.messages import ReadAhead


class WorkerError(Exception):
    """This request failed. The worker serves on."""


class Busy(WorkerError):
    """The queue is full."""


class Status(NamedTuple):
    model: str
    where: str
    queued: int
    capacity: int
    workers: int = 1


class Worker(Protocol):
    async def ready(self) -> None:
        """Waits until the model is loaded, and raises UserError if it cannot be."""

    def status(self) -> Status: ...

    def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        """Yields the tokens so far after each new one, and then Done. Closing the generator cancels the request."""

    def read_ahead(self, ahead: ReadAhead) -> None:
        """Says how the channel's next prompt will probably begin."""
