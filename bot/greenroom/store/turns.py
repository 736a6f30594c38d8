"""Adding to a channel's history, and reading it."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from greenroom.domain import Message, ReplyRecord, Turn
from greenroom.errors import UserError
from greenroom.store.channels import ONE_CHANNEL, upsert_channel
from greenroom.store.models import ChannelRow, PersonRow, PostRow, ReplyRow, TombstoneRow, TurnRow, WindowRow
from greenroom.store.queue import Queries, reads, writes
from greenroom.store.replies import add_owed

TURNS = select(TurnRow.id, TurnRow.channel, TurnRow.speaker, TurnRow.text, TurnRow.persona, TurnRow.quote)
BY_ID = TURNS.where(TurnRow.id == bindparam("id"))
BY_POST = TURNS.join(PostRow, PostRow.turn == TurnRow.id).where(PostRow.id == bindparam("post"))
TOMBSTONE = select(TombstoneRow.post).where(TombstoneRow.post == bindparam("post"))
PERSON = select(PersonRow).where(PersonRow.id == bindparam("id"))
CLOSURES = select(ChannelRow.closed_until).where(ChannelRow.id.in_([bindparam("id"), bindparam("parent")]))
WINDOW = select(WindowRow.start).where(
    WindowRow.channel == bindparam("channel"), WindowRow.persona == bindparam("persona")
)
# Replies that came after the newest turn count, since they answer what came before it. Later messages wait.
EARLIER = (
    TURNS.where(
        TurnRow.channel == bindparam("channel"), TurnRow.id >= bindparam("first"), TurnRow.id < bindparam("end")
    )
    .where((TurnRow.id < bindparam("newest")) | ((TurnRow.id > bindparam("newest")) & TurnRow.persona.is_not(None)))
    .where(TurnRow.only_quoted.is_(None))
    .order_by(TurnRow.id.desc())
    .limit(bindparam("limit"))
)
NO_END = 1 << 62


class OptedOut(UserError):
    def __init__(self) -> None:
        super().__init__("You have opted out, so I neither keep nor answer your messages. /privacy opts back in.")


class History(NamedTuple):
    start: int
    turns: list[Turn]
    quoted: Turn | None  # what the last one replies to


class Turns(Queries):
    @writes
    def add(self, message: Message, asks: str | None) -> tuple[Turn, ReplyRecord | None] | None:
        """Stores a message, and with it the reply that it `asks` of a persona. None if it is a repeat or erased."""
        if not self._is_new(message):
            if asks and message.addressed and not message.late and self._opted_out(message.author):
                raise OptedOut
            return None
        channel = self.db.execute(ONE_CHANNEL, {"id": message.place.id}).first()
        if not (channel and channel.listening):
            upsert_channel(self.db, message.place, listening=True)
        if message.replaces and (original := self._of_post(message.replaces)):
            self._rename(original, message)
            return None
        if message.quote and message.quote.text and self._is_new(message.quote):
            self._insert(message.quote, only_quoted=True)
        turn = self._insert(message)
        if message.replaces:  # its original was deleted first, and may have been answered already
            answered = update(ReplyRow).where(ReplyRow.after == message.replaces).values(trigger=turn.id)
            asks = None if self.db.execute(answered).rowcount else asks
        if not asks:
            return turn, None
        return turn, add_owed(self.db, message.place, asks, message.author, message.post, trigger=turn.id)

    @reads
    def get(self, id: int) -> Turn | None:
        row = self.db.execute(BY_ID, {"id": id}).first()
        return Turn(*row) if row else None

    @reads
    def of_post(self, post: str) -> Turn | None:
        return self._of_post(post)

    @reads
    def history(
        self, newest: int, persona: str, limit: int, start: int | None = None, end: int | None = None
    ) -> History | None:
        """Up to `limit` turns from the window's start, with turn `newest` last. None if that is gone or was reset."""
        if not (row := self.db.execute(BY_ID, {"id": newest}).first()):
            return None
        last = Turn(*row)
        hidden = self.db.execute(ONE_CHANNEL, {"id": last.channel}).one().reset_after
        if last.id <= hidden:
            return None
        if start is None:
            start = self.db.scalar(WINDOW, {"channel": last.channel, "persona": persona}) or 0
        bounds = {"first": max(start, hidden + 1), "newest": newest, "end": end or NO_END}
        rows = self.db.execute(EARLIER, {"channel": last.channel, "limit": limit, **bounds}).all()
        return History(
            start, [*map(Turn._make, reversed(rows)), last], self._of_post(last.quote) if last.quote else None
        )

    @reads
    def count_before(self, channel: str, turn: int, most: int) -> int:
        hidden = self.db.execute(ONE_CHANNEL, {"id": channel}).one().reset_after
        earlier = select(TurnRow.id).where(TurnRow.channel == channel, TurnRow.id > hidden, TurnRow.id < turn)
        return self.db.scalar(select(func.count()).select_from(earlier.limit(most).subquery())) or 0

    @reads
    def recent_posts(self, channel: str, limit: int) -> dict[str, bool]:
        """The posts of the newest turns, and whether each is a person's message in the conversation."""
        newest = select(TurnRow.id).where(TurnRow.channel == channel).order_by(TurnRow.id.desc()).limit(limit)
        spoken = TurnRow.persona.is_(None) & TurnRow.only_quoted.is_(None)
        rows = self.db.execute(select(PostRow.id, spoken).join(TurnRow).where(TurnRow.id.in_(newest)))
        return {post: bool(by_person) for post, by_person in rows}

    @reads
    def unknown_posts(self, posts: Iterable[str]) -> set[str]:
        return {post for post in posts if not self._of_post(post)}

    @reads
    def written_by(self, author: str) -> list[dict[str, object]]:
        columns = select(TurnRow.channel, TurnRow.created_at, TurnRow.speaker, TurnRow.text)
        return [row._asdict() for row in self.db.execute(columns.where(TurnRow.author == author).order_by(TurnRow.id))]

    @reads
    def opted_out(self, author: str) -> bool:
        return self._opted_out(author)

    def _opted_out(self, author: str) -> bool:
        person = self.db.execute(PERSON, {"id": author}).first()
        return bool(person and person.opted_out)

    def _of_post(self, post: str) -> Turn | None:
        row = self.db.execute(BY_POST, {"post": post}).first()
        return Turn(*row) if row else None

    def _is_new(self, message: Message) -> bool:
        if not message.post:
            return not self._opted_out(message.author)
        if self._of_post(message.post) or self.db.scalar(TOMBSTONE, {"post": message.post}):
            return False
        person = self.db.execute(PERSON, {"id": message.author}).first()
        closures = self.db.scalars(CLOSURES, {"id": message.place.id, "parent": message.place.parent})
        closed_until = max(filter(None, [*closures, person and person.closed_until]), default=0)
        return message.at >= closed_until and not (person and person.opted_out)

    def _insert(self, message: Message, only_quoted: bool | None = None) -> Turn:
        quote = message.quote.post if message.quote else None
        values = {"channel": message.place.id, "speaker": message.speaker, "text": message.text, "quote": quote}
        more = {"author": message.author, "created_at": message.at, "edited_at": message.edited_at}
        id = self.db.execute(insert(TurnRow), values | more | {"only_quoted": only_quoted}).lastrowid
        if message.post:
            self.db.execute(insert(PostRow), {"id": message.post, "turn": id})
        return Turn(id, message.place.id, message.speaker, message.text, None, quote)

    def _rename(self, original: Turn, repost: Message) -> None:
        self.db.execute(
            update(TurnRow).where(TurnRow.id == original.id).values(speaker=repost.speaker, text=repost.text)
        )
        self.db.execute(delete(PostRow).where(PostRow.turn == original.id))
        self.db.execute(insert(PostRow), {"id": repost.post, "turn": original.id})
        self.db.execute(insert(TombstoneRow), {"post": repost.replaces, "at": time.time()})
