"""The front end's messages that stand for turns, and when each was last compared with the front end."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, func, select, update

from greenroom.domain import ChannelRef
from greenroom.store.channels import ONE_CHANNEL, upsert_channel
from greenroom.store.models import ChannelRow, PostRow, TombstoneRow, TurnRow
from greenroom.store.queue import Queries, reads, writes

SWEEP_TURNS = 100  # The background sweep takes this many at a time.
FROM_THE_START = "0"

UNCHECKED = select(PostRow.id, PostRow.turn).join(TurnRow).where(PostRow.checked_at < bindparam("since"))
TURN_OF_POST = select(TurnRow.author).join(PostRow).where(PostRow.id == bindparam("post"))
TOMBSTONE = select(TombstoneRow).where(TombstoneRow.post == bindparam("post"))


class PostStatus(NamedTuple):
    """What the store has of one post."""

    stored: bool
    author: str | None  # This is None unless a person's message is stored.
    erased_by_edit: bool


class Posts(Queries):
    """Queries for catching up with a front end, and for checking the history against it."""

    @reads
    def status(self, post: str) -> PostStatus:
        turn = self.db.execute(TURN_OF_POST, {"post": post}).first()
        if turn:
            return PostStatus(stored=True, author=turn.author, erased_by_edit=False)
        tombstone = self.db.execute(TOMBSTONE, {"post": post}).first()
        return PostStatus(stored=False, author=None, erased_by_edit=bool(tombstone and tombstone.edited_at))

    @reads
    def stored(self, posts: Collection[str]) -> set[str]:
        return set(self.db.scalars(select(PostRow.id).where(PostRow.id.in_(posts))))

    @reads
    def unchecked(self, turns: Collection[int], since: float) -> dict[str, int]:
        """The posts of these turns that have not been seen since that time, each with its turn."""
        rows = self.db.execute(UNCHECKED.where(PostRow.turn.in_(turns)), {"since": since})
        return {row.id: row.turn for row in rows}

    @reads
    def all_checked_from(self, channel: str, first_turn: int, since: float) -> bool:
        query = UNCHECKED.where(TurnRow.channel == channel, TurnRow.id >= first_turn).limit(1)
        return self.db.execute(query, {"since": since}).first() is None

    @reads
    def stalest(self, since: float, skipped: Collection[str]) -> tuple[ChannelRef, list[int]] | None:
        """A run of one channel's turns, starting with the one whose post has gone unchecked for longest."""
        query = (
            select(TurnRow.id, TurnRow.channel)
            .select_from(PostRow)
            .join(TurnRow)
            .where(PostRow.checked_at < since, TurnRow.channel.not_in(skipped))
            .order_by(PostRow.checked_at)
        )
        first = self.db.execute(query.limit(1)).first()
        if not first:
            return None
        channel = self.db.execute(ONE_CHANNEL, {"id": first.channel}).one()
        run = select(TurnRow.id).where(TurnRow.channel == channel.id, TurnRow.id >= first.id).order_by(TurnRow.id)
        return ChannelRef(channel.id, channel.server, channel.parent), list(self.db.scalars(run.limit(SWEEP_TURNS)))

    @writes
    def mark_checked(self, posts: Sequence[str], at: float) -> None:
        newest = func.max(PostRow.checked_at, at)
        self.db.execute(update(PostRow).where(PostRow.id.in_(posts)).values(checked_at=newest))

    @writes
    def mark_server_unchecked(self, server: str) -> None:
        turns = select(TurnRow.id).join(ChannelRow).where(ChannelRow.server == server)
        self.db.execute(update(PostRow).where(PostRow.turn.in_(turns)).values(checked_at=0))

    @reads
    def unread_after(self, channel: str) -> str:
        """The post up to which the channel is known to be stored without a gap."""
        return self._unread_after(channel)

    @writes
    def note_gap(self, place: ChannelRef) -> None:
        """Pins that post, since newer messages are about to be stored ahead of the missed ones."""
        upsert_channel(self.db, place, unread_after=self._unread_after(place.id))

    @writes
    def close_gap(self, channel: str) -> None:
        has_gap = (ChannelRow.id == channel, ChannelRow.unread_after.is_not(None))
        self.db.execute(update(ChannelRow).where(*has_gap).values(unread_after=None))

    def _unread_after(self, channel: str) -> str:
        pinned = self.db.scalar(select(ChannelRow.unread_after).where(ChannelRow.id == channel))
        spoken = (TurnRow.channel == channel, TurnRow.persona.is_(None), TurnRow.only_quoted.is_(None))
        newest = select(PostRow.id).join(TurnRow).where(*spoken).order_by(TurnRow.id.desc()).limit(1)
        return pinned or self.db.scalar(newest) or FROM_THE_START
