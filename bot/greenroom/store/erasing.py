"""Edits and deletions. `wiping.py` then makes sure that the old text has left the disk."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, LargeBinary, cast, delete, func, null, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import InstrumentedAttribute

from greenroom.domain import DAY, ChannelRef, Message, ReplyState
from greenroom.store.channels import Admits, standing_of, upsert_channel
from greenroom.store.models import (
    ChannelRow,
    DepartureRow,
    PersonRow,
    PostRow,
    ReplyRow,
    ReplySourceRow,
    TombstoneRow,
    TurnRow,
    WindowRow,
)
from greenroom.store.queue import Queries, writes
from greenroom.store.wiping import mark_rebuild_due

BATCH = 200  # One transaction erases this many turns at most, so that other queries get their turn in between.
DEPARTURE_DAYS = 7
# For `pending = 0` SQLite may choose the index on that column, and walk nearly every reply. For this it cannot.
IS_FINISHED = ReplyRow.pending.is_not(True)


class Erasing(Queries):
    """Queries that change or remove stored text. Each returns the ids of the turns that it erased.

    Those named `..._batch` erase only some, and are to be called until they return none.
    """

    @writes
    def edit(self, message: Message, admits: Admits) -> list[int] | None:
        """Applies an edit, or erases the old copy if the new text may not be kept. None if nothing changed."""
        is_older = func.coalesce(TurnRow.edited_at, 0) < message.edited_at  # Edits can arrive in any order.
        found = select(TurnRow.id).join(PostRow).where(PostRow.id == message.post, TurnRow.persona.is_(None), is_older)
        turn = self.db.scalar(found)
        if not turn:
            return None
        admitted = admits(message, standing_of(self.db, message.place, message.author))
        if admitted and message.withheld:
            return None
        if admitted and message.text:
            self.db.execute(
                update(TurnRow).where(TurnRow.id == turn).values(text=message.text, edited_at=message.edited_at)
            )
            mark_rebuild_due(self.db)
            return []
        self._add_tombstones(turn, edited_at=message.edited_at)
        return self._erase([turn])

    @writes
    def delete_posts(self, posts: Collection[str]) -> list[int]:
        turns = list(self.db.scalars(select(PostRow.turn).where(PostRow.id.in_(posts)).distinct()))
        for turn in turns:
            self._add_tombstones(turn, edited_at=None)
        # The record of a deleted answer stays, so that `/retry` still means that question and not the one before.
        answers = update(ReplyRow).where(ReplyRow.turn.in_(turns))
        self.db.execute(answers.where(ReplyRow.pending).values(state=ReplyState.CANCELLED))
        self.db.execute(answers.values(turn=None, details=null()))
        return self._erase(turns)

    @writes
    def delete_channel_batch(self, channel: str) -> list[int]:
        return self._delete_channels_batch((ChannelRow.id == channel) | (ChannelRow.parent == channel))

    @writes
    def delete_server_batch(self, server: str) -> list[int]:
        return self._delete_channels_batch(ChannelRow.server == server)

    @writes
    def forget_channel_batch(self, place: ChannelRef, at: float) -> list[int]:
        """Its settings stay. Nothing more is stored until the bot is addressed there again."""
        upsert_channel(self.db, place, closed_until=at, listening=False, forgotten=True)
        self.db.execute(delete(WindowRow).where(WindowRow.channel == place.id))
        return self._erase_batch(TurnRow.channel == place.id)

    @writes
    def forget_person_batch(self, author: str, at: float) -> list[int]:
        """The replies that answered them, or drew on their messages, go too, since those can repeat what they said."""
        person = insert(PersonRow).values(id=author, opted_out=False, closed_until=at)
        self.db.execute(person.on_conflict_do_update(["id"], set_={"closed_until": at}))
        self.db.execute(delete(ReplyRow).where(ReplyRow.asker == author, ReplyRow.turn.is_(None), IS_FINISHED))

        drew_on_them = ReplyRow.id.in_(select(ReplySourceRow.reply).where(ReplySourceRow.author == author))
        replies = select(ReplyRow.turn).where((ReplyRow.asker == author) | drew_on_them)
        erased = self._erase_batch(TurnRow.id.in_(replies)) or self._erase_batch(TurnRow.author == author)
        if not erased:
            self.db.execute(delete(ReplySourceRow).where(ReplySourceRow.author == author))
        return erased

    @writes
    def expire_batch(self, before: float) -> list[int]:
        return self._erase_batch(TurnRow.created_at < before)

    @writes
    def drop_leftovers(self) -> None:
        """Gives up on day-old replies that are unfinished, and drops the ids that are only kept for a day."""
        yesterday = time.time() - DAY
        self.db.execute(delete(TombstoneRow).where(TombstoneRow.at < yesterday))
        is_old = ReplyRow.asked_at < yesterday
        is_useless = ReplyRow.turn.is_(None) & (ReplyRow.pending | ReplyRow.trigger.is_(None))
        self.db.execute(delete(ReplyRow).where(is_old, is_useless))
        self.db.execute(update(ReplyRow).where(is_old, ReplyRow.pending).values(pending=False, state=ReplyState.SHOWN))

    @writes
    def note_servers(self, present: Collection[str]) -> list[str]:
        """Starts the countdown for each server that is not among these, and returns those whose time is up."""
        stored = self.db.scalars(select(ChannelRow.server).distinct())
        absent = {server for server in stored if server and server not in present}
        self.db.execute(delete(DepartureRow).where(DepartureRow.server.not_in(absent)))
        for server in absent:
            self.db.execute(insert(DepartureRow).values(server=server, at=time.time()).on_conflict_do_nothing())
        is_expired = DepartureRow.at < time.time() - DEPARTURE_DAYS * DAY
        return list(self.db.scalars(select(DepartureRow.server).where(is_expired)))

    def _add_tombstones(self, turn: int, edited_at: float | None) -> None:
        is_answered = (ReplyRow.state == ReplyState.SHOWN) | ReplyRow.turn.is_not(None)
        reply = self.db.scalar(select(ReplyRow.id).where(ReplyRow.trigger == turn, is_answered))
        only_quoted = self.db.scalar(select(TurnRow.only_quoted).where(TurnRow.id == turn))
        values: dict[str, float | None] = {"at": time.time()}
        if not only_quoted:  # A message that was only quoted has no place in the history to come back to.
            values |= {"edited_at": edited_at, "turn": turn, "reply": reply}
        for post in self.db.scalars(select(PostRow.id).where(PostRow.turn == turn)).all():
            self.db.execute(insert(TombstoneRow).prefix_with("OR REPLACE").values(post=post, **values))

    def _delete_channels_batch(self, which: ColumnElement[bool]) -> list[int]:
        erased = self._erase_batch(TurnRow.channel.in_(select(ChannelRow.id).where(which)))
        if not erased:
            self.db.execute(delete(ChannelRow).where(which))
        return erased

    def _erase_batch(self, which: ColumnElement[bool]) -> list[int]:
        return self._erase(self.db.scalars(select(TurnRow.id).where(which).limit(BATCH)).all())

    def _erase(self, turns: Sequence[int]) -> list[int]:
        if not turns:
            return []
        # A pending reply keeps its record until whatever draft it has posted is withdrawn.
        unanswered = (ReplyRow.trigger.in_(turns), ReplyRow.turn.is_(None))
        self.db.execute(update(ReplyRow).where(*unanswered).values(state=ReplyState.CANCELLED))
        self.db.execute(delete(ReplyRow).where(*unanswered, IS_FINISHED))

        # Deleting one row can move its neighbours, and leave copies of them behind. So all are first overwritten
        # with as many spaces, which SQLite does in place.
        doomed = TurnRow.id.in_(turns)
        self.db.execute(
            update(TurnRow).where(doomed).values(text=_blank(TurnRow.text), speaker=_blank(TurnRow.speaker))
        )
        self.db.execute(delete(TurnRow).where(doomed))
        mark_rebuild_due(self.db)
        return list(turns)


def _blank(column: InstrumentedAttribute[str]) -> ColumnElement[str]:
    return func.printf("%*s", func.length(cast(column, LargeBinary)), "")
