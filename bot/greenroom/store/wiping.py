"""Making sure that erased text has left the disk. After a deletion it can remain in three places.

1. The write-ahead log holds old pages until it is truncated.
2. The search index holds erased words until its segments are merged.
3. A page's free space can hold a copy of a row that SQLite moved earlier, until the whole file is rebuilt.
"""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import Connection

from greenroom.errors import StoreError
from greenroom.store.queue import Queries, reads

SMALL_INDEX = 500  # Rewriting this many pages of the index takes a few milliseconds.
SMALL_FILE = 1000  # Rebuilding a file of this many pages takes no longer than a few other writes.
MERGE_PAGES = 100

Result = TypeVar("Result")


def mark_rebuild_due(db: Connection) -> None:
    """The file's own header says that a rebuild is due, so a restart does not forget it."""
    db.exec_driver_sql("PRAGMA user_version = 1")


class Wiping(Queries):
    """The steps of a wipe. Only `rebuild` takes time that grows with the database."""

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self.queue.last_used

    @reads
    def is_due(self) -> bool:
        return bool(self.db.exec_driver_sql("PRAGMA user_version").scalar())

    @reads
    def file_is_small(self) -> bool:
        return bool(self.db.exec_driver_sql("PRAGMA page_count").scalar_one() <= SMALL_FILE)

    async def truncate_log(self) -> None:
        """A small search index is merged on the way."""

        def work(raw: Any) -> None:
            if not raw.execute(f"SELECT 1 FROM turn_words_data LIMIT 1 OFFSET {SMALL_INDEX}").fetchone():
                raw.execute("INSERT INTO turn_words (turn_words) VALUES ('optimize')")
            self._checkpoint(raw)

        await self._outside_a_transaction(work)

    async def merge_index_step(self, *, first: bool) -> bool:
        """Returns whether there may be more to merge. See https://sqlite.org/fts5.html#the_merge_command."""

        def work(raw: Any) -> bool:
            before = raw.total_changes
            pages = -MERGE_PAGES if first else MERGE_PAGES  # A negative number starts a merge of all the segments.
            raw.execute("INSERT INTO turn_words (turn_words, rank) VALUES ('merge', ?)", (pages,))
            return bool(raw.total_changes - before >= 2)

        return await self._outside_a_transaction(work)

    async def rebuild(self) -> None:
        def work(raw: Any) -> None:
            raw.execute("INSERT INTO turn_words (turn_words) VALUES ('optimize')")
            raw.execute("VACUUM")
            self._checkpoint(raw)
            raw.execute("PRAGMA user_version = 0")

        await self._outside_a_transaction(work)

    def _checkpoint(self, raw: Any) -> None:
        is_blocked = raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if is_blocked:
            raise self.db.dialect.loaded_dbapi.OperationalError("another program is reading it")

    async def _outside_a_transaction(self, work: Callable[[Any], Result]) -> Result:
        def on_the_driver() -> Result:
            try:
                return work(self.db.connection.driver_connection)
            except self.db.dialect.loaded_dbapi.Error as error:
                raise StoreError(f"{self.queue.path}: erased text cannot be wiped from disk yet: {error}.") from None

        return await self.queue.run(on_the_driver)
