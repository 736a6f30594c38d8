"""Adding to a channel's history, and reading it."""

import time
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, delete, func, insert, select, update

from greenroom.domain import Message, ReplyRecord, ReplyState, Turn
from greenroom.store.channels import ONE_CHANNEL, Admits, standing_of, upsert_channel
from greenroom.store.models import PostRow, ReplyRow, TombstoneRow, TurnRow, WindowRow
from greenroom.store.posts import TOMBSTONE
from greenroom.store.queue import Queries, reads, writes
from greenroom.store.replies import add_reply

TURNS = select(TurnRow.id, TurnRow.channel, TurnRow.speaker, TurnRow.text, TurnRow.persona, TurnRow.quote)
BY_ID = TURNS.where(TurnRow.id == bindparam("id"))
BY_POST = TURNS.join(PostRow, PostRow.turn == TurnRow.id).where(PostRow.id == bindparam("post"))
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


class History(NamedTuple):
    """The turns that a prompt may draw on, oldest first."""

    start: int
    turns: list[Turn]
    quoted: Turn | None  # This is what the last one replies to.


class Turns(Queries):
    """Queries on the lines of a channel's history."""

    @writes
    def add(
        self, message: Message, answered_by: str | None, admits: Admits = lambda *_: True
    ) -> tuple[Turn, ReplyRecord | None] | None:
        """Stores a message, and with it the record of the reply that a persona now owes.

        It returns None if no turn was added: the gate refused the message, it is a repeat, or it was erased.
        """
        standing = standing_of(self.db, message.place, message.author)
        if not (admits(message, standing) and self._is_new(message)):
            return None
        if not standing.channel.listening:
            upsert_channel(self.db, message.place, listening=True, forgotten=False)

        original = self._of_post(message.replaces) if message.replaces else None
        if original:
            self._move_to_repost(original, message)
            return None
        self._keep_quote(message.quote, admits)

        # A repost, or an edit that brings a message back, takes the place that the erased message had.
        erased = self._tombstone(message.replaces or message.post)
        turn = self._insert(message, id=erased.turn if erased else None)
        if erased:
            self.db.execute(update(TombstoneRow).where(TombstoneRow.post == erased.post).values(turn=None))
        is_answered = erased is not None and self._attach_answer(erased.reply, turn)
        if is_answered or not answered_by:
            return turn, None
        record = add_reply(
            self.db, message.place, persona=answered_by, asker=message.author, after=message.post, trigger=turn.id
        )
        return turn, record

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
        row = self.db.execute(BY_ID, {"id": newest}).first()
        if not row:
            return None
        last = Turn(*row)
        hidden = self.db.execute(ONE_CHANNEL, {"id": last.channel}).one().reset_after
        if last.id <= hidden:
            return None
        if start is None:
            start = self.db.scalar(WINDOW, {"channel": last.channel, "persona": persona}) or 0
        bounds = {"first": max(start, hidden + 1), "newest": newest, "end": end or NO_END}
        rows = self.db.execute(EARLIER, {"channel": last.channel, "limit": limit, **bounds}).all()
        quoted = self._of_post(last.quote) if last.quote else None
        return History(start, [*map(Turn._make, reversed(rows)), last], quoted)

    @reads
    def count_before(self, channel: str, turn: int, most: int) -> int:
        hidden = self.db.execute(ONE_CHANNEL, {"id": channel}).one().reset_after
        earlier = select(TurnRow.id).where(TurnRow.channel == channel, TurnRow.id > hidden, TurnRow.id < turn)
        return self.db.scalar(select(func.count()).select_from(earlier.limit(most).subquery())) or 0

    @reads
    def written_by(self, author: str) -> list[dict[str, object]]:
        columns = select(TurnRow.channel, TurnRow.created_at, TurnRow.speaker, TurnRow.text)
        return [row._asdict() for row in self.db.execute(columns.where(TurnRow.author == author).order_by(TurnRow.id))]

    def _of_post(self, post: str) -> Turn | None:
        row = self.db.execute(BY_POST, {"post": post}).first()
        return Turn(*row) if row else None

    def _tombstone(self, post: str | None) -> Row[Any] | None:
        return self.db.execute(TOMBSTONE, {"post": post}).first() if post else None

    def _is_new(self, message: Message) -> bool:
        if message.post and self._of_post(message.post):
            return False
        tombstone = self._tombstone(message.post)
        if not tombstone:
            return True
        # Only a later edit undoes the edit that erased a message. Nothing undoes a deletion.
        return tombstone.edited_at is not None and (message.edited_at or 0) > tombstone.edited_at

    def _attach_answer(self, reply: int | None, question: Turn) -> bool:
        """Returns False if there was no such reply, or it has been taken back."""
        still_stands = (ReplyRow.id == reply, ReplyRow.state != ReplyState.CANCELLED)
        return bool(self.db.execute(update(ReplyRow).where(*still_stands).values(trigger=question.id)).rowcount)

    def _keep_quote(self, quote: Message | None, admits: Admits) -> None:
        if not (quote and quote.text and self._is_new(quote)):
            return
        if admits(quote, standing_of(self.db, quote.place, quote.author)):
            self._insert(quote, only_quoted=True)

    def _insert(self, message: Message, *, id: int | None = None, only_quoted: bool | None = None) -> Turn:
        quote = message.quote.post if message.quote else None
        values = {
            "id": id,
            "channel": message.place.id,
            "author": message.author,
            "speaker": message.speaker,
            "text": message.text,
            "created_at": message.at,
            "edited_at": message.edited_at,
            "quote": quote,
            "only_quoted": only_quoted,
        }
        turn = self.db.execute(insert(TurnRow), values).lastrowid
        if message.post:
            self.db.execute(insert(PostRow), {"id": message.post, "turn": turn, "checked_at": message.received_at})
        return Turn(turn, message.place.id, message.speaker, message.text, persona=None, quote=quote)

    def _move_to_repost(self, original: Turn, repost: Message) -> None:
        self.db.execute(
            update(TurnRow).where(TurnRow.id == original.id).values(speaker=repost.speaker, text=repost.text)
        )
        self.db.execute(delete(PostRow).where(PostRow.turn == original.id))
        self.db.execute(insert(PostRow), {"id": repost.post, "turn": original.id, "checked_at": repost.received_at})
        self.db.execute(insert(TombstoneRow).prefix_with("OR REPLACE"), {"post": repost.replaces, "at": time.time()})
