"""Edits and deletions, and making sure that the old text has left the disk."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from greenroom.domain import ChannelRef
from greenroom.store.channels import upsert_channel
from greenroom.store.models import (
    ChannelRow,
    DepartureRow,
    PersonRow,
    PostRow,
    ReplyRow,
    TombstoneRow,
    TurnRow,
    WindowRow,
)
from greenroom.store.queue import Queries, StoreError, reads, writes

DAY = 24 * 3600
SMALL_INDEX = 500  # pages; rewriting so many takes a few milliseconds


class Erasing(Queries):
    """Methods that erase return how many turns they changed. Call `scrub` after those that changed any."""

    @writes
    def edit(self, post: str, text: str, at: float) -> int:
        """The newest edit wins, whatever order edits arrive in."""
        turn = select(PostRow.turn).where(PostRow.id == post).scalar_subquery()
        older = (TurnRow.id == turn, TurnRow.persona.is_(None), func.coalesce(TurnRow.edited_at, 0) < at)
        if not text:
            return self._erase(*older)
        return self._noted(self.db.execute(update(TurnRow).where(*older).values(text=text, edited_at=at)).rowcount)

    @writes
    def delete_posts(self, posts: Sequence[str]) -> int:
        self.db.execute(
            insert(TombstoneRow).on_conflict_do_nothing(), [{"post": post, "at": time.time()} for post in posts]
        )
        return self._erase(TurnRow.id.in_(select(PostRow.turn).where(PostRow.id.in_(posts))))

    @writes
    def delete_channel(self, channel: str) -> int:
        return self._delete_channels((ChannelRow.id == channel) | (ChannelRow.parent == channel))

    @writes
    def forget_channel(self, place: ChannelRef, at: float) -> int:
        """Its settings stay. Nothing more is stored until the bot is addressed there again."""
        upsert_channel(self.db, place, closed_until=at, listening=False)
        self.db.execute(delete(WindowRow).where(WindowRow.channel == place.id))
        return self._erase(TurnRow.channel == place.id)

    @writes
    def forget_person(self, author: str, at: float) -> int:
        """The answers to them go too, since an answer can repeat its question."""
        person = insert(PersonRow).values(id=author, opted_out=False, closed_until=at)
        self.db.execute(person.on_conflict_do_update(["id"], set_={"closed_until": at}))
        answers = self._erase(TurnRow.id.in_(select(ReplyRow.turn).where(ReplyRow.asker == author)))
        return answers + self._erase(TurnRow.author == author)

    @writes
    def opt_out(self, author: str, out: bool, at: float) -> None:
        values = {"opted_out": out, "closed_until": at}  # so that opting back in does not reach into the time between
        self.db.execute(insert(PersonRow).values(id=author, **values).on_conflict_do_update(["id"], set_=values))

    @writes
    def note_servers(self, present: Collection[str]) -> int:
        """Erases the servers that the bot has been out of for a week."""
        stored = set(self.db.scalars(select(ChannelRow.server).distinct())) - {None}
        departed = {server: at for server, at in self.db.execute(select(DepartureRow.server, DepartureRow.at))}  # noqa: C416
        absent = {server: departed.get(server, time.time()) for server in stored if server and server not in present}
        expired = [server for server, at in absent.items() if at < time.time() - 7 * DAY]
        self.db.execute(delete(DepartureRow))
        if waiting := [{"server": server, "at": at} for server, at in absent.items() if server not in expired]:
            self.db.execute(insert(DepartureRow), waiting)
        return self._delete_channels(ChannelRow.server.in_(expired))

    @writes
    def sweep(self, keep_days: float | None) -> int:
        now = time.time()
        self.db.execute(delete(TombstoneRow).where(TombstoneRow.at < now - DAY))
        self.db.execute(delete(ReplyRow).where(ReplyRow.turn.is_(None), ReplyRow.asked_at < now - DAY))
        return self._erase(TurnRow.created_at < now - keep_days * DAY) if keep_days else 0

    @reads
    def rebuild_is_due(self) -> bool:
        return bool(self.db.exec_driver_sql("PRAGMA user_version").scalar())

    async def scrub(self, *, rebuild: bool) -> None:
        """secure_delete zeroes what is deleted, but old pages live on in the WAL until that is truncated.

        Rebalancing can also leave a stale copy of a row in a page's free space, which only a rebuild removes.
        The search index keeps erased words until it is rewritten, so a large one waits for the rebuild too.
        """

        def work() -> None:
            raw = self.db.connection.driver_connection  # these cannot run inside a transaction
            assert raw
            driver = self.db.dialect.loaded_dbapi
            try:
                if rebuild or not raw.execute(f"SELECT 1 FROM turn_words_data LIMIT 1 OFFSET {SMALL_INDEX}").fetchone():
                    raw.execute("INSERT INTO turn_words (turn_words) VALUES ('optimize')")
                if rebuild:
                    raw.execute("VACUUM")
                if raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise driver.OperationalError("another program is reading it")
                if rebuild:
                    raw.execute("PRAGMA user_version = 0")
            except driver.Error as error:
                raise StoreError(f"{self.queue.path}: erased text cannot be wiped from disk yet: {error}.") from None

        await self.queue.run(work)

    def _erase(self, *which: ColumnElement[bool]) -> int:
        doomed = select(TurnRow.id).where(*which)
        self.db.execute(delete(ReplyRow).where(ReplyRow.trigger.in_(doomed), ReplyRow.turn.is_(None)))
        return self._noted(self.db.execute(delete(TurnRow).where(*which)).rowcount)

    def _noted(self, erased: int) -> int:
        """The file's own header says that a rebuild is due, so a restart does not forget it."""
        if erased:
            self.db.exec_driver_sql("PRAGMA user_version = 1")
        return erased

    def _delete_channels(self, which: ColumnElement[bool]) -> int:
        erased = self._erase(TurnRow.channel.in_(select(ChannelRow.id).where(which)))
        self.db.execute(delete(ChannelRow).where(which))
        return erased
