"""Queries run one at a time, in the order asked, on a thread of their own."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from greenroom.errors import StoreError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Group = TypeVar("Group", bound="Queries")


class Queue:
    """The one connection, and the thread that uses it."""

    db: Connection

    def __init__(self, path: Path) -> None:
        self.path = path
        self.thread = ThreadPoolExecutor(1, "store")
        self.last_used = time.monotonic()

    async def run(self, work: Callable[[], Result]) -> Result:
        self.last_used = time.monotonic()
        try:
            # Shielded, so that a write that was asked for happens even if its caller is cancelled.
            return await asyncio.shield(asyncio.wrap_future(self.thread.submit(work)))
        except (DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error.strerror
            raise StoreError(f"{self.path}: {cause}. Check the file, its folder's permissions and the disk.") from None


class Queries:
    """A group of related queries."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue

    @property
    def db(self) -> Connection:
        return self.queue.db


def _queued(
    query: Callable[Concatenate[Group, Arguments], Result], begin: str
) -> Callable[Concatenate[Group, Arguments], Coroutine[Any, Any, Result]]:
    async def queued(group: Group, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        def transaction() -> Result:
            with group.db.begin():
                group.db.exec_driver_sql(begin)
                return query(group, *args, **kwargs)

        return await group.queue.run(transaction)

    return queued


def reads(
    query: Callable[Concatenate[Group, Arguments], Result],
) -> Callable[Concatenate[Group, Arguments], Coroutine[Any, Any, Result]]:
    return _queued(query, "BEGIN")


def writes(
    query: Callable[Concatenate[Group, Arguments], Result],
) -> Callable[Concatenate[Group, Arguments], Coroutine[Any, Any, Result]]:
    """Takes the write lock at once: SQLite waits for another program's lock only at the start of a transaction."""
    return _queued(query, "BEGIN IMMEDIATE")
