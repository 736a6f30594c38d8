"""The records of replies. Each step of a reply is stored, so that a restart can take the next one."""

import time
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, insert, null, select, update

from greenroom.domain import ChannelRef, Post, ReplyRecord, ReplyState, Turn
from greenroom.store.channels import upsert_channel
from greenroom.store.models import ChannelRow, PostRow, ReplyRow, ReplySourceRow, TurnRow
from greenroom.store.queue import Queries, reads, writes

RECORDS = select(ReplyRow, ChannelRow.server, ChannelRow.parent).join(ChannelRow)
PROGRESS = select(ReplyRow.state, ReplyRow.turn).where(ReplyRow.id == bindparam("reply"))
UPDATE = update(ReplyRow).where(ReplyRow.id == bindparam("reply"))
UPDATE_WRITTEN = UPDATE.where(ReplyRow.turn.is_not(None))
POSTS = select(PostRow.id, PostRow.webhook).where(PostRow.turn == bindparam("turn"))
FORGET_POSTS = delete(PostRow).where(PostRow.turn == bindparam("turn"))
PREVIOUS = (
    select(ReplyRow.turn)
    .where(ReplyRow.channel == bindparam("channel"), ReplyRow.turn < bindparam("turn"), ReplyRow.details.is_not(None))
    .order_by(ReplyRow.id.desc())
    .limit(1)
)


class SourceErased(Exception):
    """A message that a reply drew on was erased while the reply was being written."""


def add_reply(
    db: Connection,
    place: ChannelRef,
    *,
    persona: str,
    asker: str,
    after: str | None,
    trigger: int | None = None,
    turn: int | None = None,
) -> ReplyRecord:
    values: dict[str, Any] = {
        "persona": persona,
        "asker": asker,
        "trigger": trigger,
        "after": after,
        "asked_at": time.time(),
        "state": ReplyState.WRITTEN if turn else ReplyState.QUEUED,
        "turn": turn,
        "attempts": 1,
    }
    id = db.execute(insert(ReplyRow), {"channel": place.id, "pending": True, **values}).lastrowid
    return ReplyRecord(id=id, place=place, **values)


class Replies(Queries):
    """Queries on the records of replies."""

    @writes
    def add_greeting(
        self, place: ChannelRef, *, persona: str, speaker: str, text: str, asker: str, after: str | None
    ) -> ReplyRecord:
        upsert_channel(self.db, place)
        turn = self._add_turn(place.id, persona=persona, speaker=speaker, text=text)
        return add_reply(self.db, place, persona=persona, asker=asker, after=after, turn=turn)

    @writes
    def add(self, place: ChannelRef, *, persona: str, asker: str, trigger: int | None) -> ReplyRecord | None:
        """A reply to that turn or, without one, to the channel's newest. None if the channel has no turn."""
        since_reset = (ChannelRow.id == place.id, TurnRow.id > ChannelRow.reset_after, TurnRow.only_quoted.is_(None))
        newest = select(TurnRow.id).join(ChannelRow).where(*since_reset).order_by(TurnRow.id.desc()).limit(1)
        trigger = trigger or self.db.scalar(newest)
        if not trigger:
            return None
        return add_reply(self.db, place, persona=persona, asker=asker, after=None, trigger=trigger)

    @writes
    def save_text(
        self,
        record: ReplyRecord,
        *,
        persona: str,
        speaker: str,
        text: str,
        details: dict[str, Any],
        sources: Collection[int],
    ) -> Turn | None:
        """Adds the reply's turn, or replaces its text. None if the reply has been cancelled meanwhile."""
        progress = self.db.execute(PROGRESS, {"reply": record.id}).first()
        if not progress or progress.state != ReplyState.QUEUED:
            return None
        if sources:
            self._add_sources(record.id, sources)
        turn = progress.turn
        if turn:
            self.db.execute(update(TurnRow).where(TurnRow.id == turn).values(text=text))
        else:
            turn = self._add_turn(record.place.id, persona=persona, speaker=speaker, text=text)
        changes = {"state": ReplyState.WRITTEN, "turn": turn, "persona": persona, "details": details}
        self.db.execute(UPDATE, {"reply": record.id, **changes})
        return Turn(turn, record.place.id, speaker, text, persona)

    @writes
    def save_posts(
        self, reply: int, turn: Turn, posts: Sequence[Post], *, posted_at: float, pending: bool
    ) -> list[Post] | None:
        """Records where a reply is shown, and returns the posts of the reply before it. None if it was erased."""
        if not self.db.execute(
            UPDATE_WRITTEN, {"reply": reply, "state": ReplyState.SHOWN, "pending": pending}
        ).rowcount:
            return None
        self.db.execute(FORGET_POSTS, {"turn": turn.id})
        if posts:
            rows = [{**post._asdict(), "turn": turn.id, "checked_at": posted_at} for post in posts]
            self.db.execute(insert(PostRow), rows)
        return self._posts(self.db.scalar(PREVIOUS, {"channel": turn.channel, "turn": turn.id}))

    @writes
    def restore(self, record: ReplyRecord, shown: Turn) -> None:
        """Puts back the text that is still showing, after an attempt to replace it came to nothing."""
        self.db.execute(update(TurnRow).where(TurnRow.id == shown.id).values(text=shown.text))
        restored = UPDATE_WRITTEN.values(state=ReplyState.SHOWN, pending=False, details=record.details or null())
        self.db.execute(restored, {"reply": record.id})

    @writes
    def abandon(self, reply: int, state: ReplyState, *, pending: bool) -> None:
        """Ends a reply without a text. Nobody was left with one, so the persona should not remember one either."""
        progress = self.db.execute(PROGRESS, {"reply": reply}).first()
        self.db.execute(UPDATE.values(state=state, turn=None, details=null(), pending=pending), {"reply": reply})
        if progress and progress.turn:
            self.db.execute(delete(TurnRow).where(TurnRow.id == progress.turn))
        if not pending:  # The record is kept for `/retry`, which has no use for it once its question is gone.
            self.db.execute(delete(ReplyRow).where(ReplyRow.id == reply, ReplyRow.trigger.is_(None)))

    @writes
    def finish(self, reply: int) -> None:
        self.db.execute(UPDATE, {"reply": reply, "pending": False})

    @writes
    def reopen(self, reply: int) -> ReplyRecord | None:
        """Queues a finished reply again. None if it is not finished."""
        queued = UPDATE.where(~ReplyRow.pending).values(
            state=ReplyState.QUEUED, pending=True, attempts=1, asked_at=time.time()
        )
        if not self.db.execute(queued, {"reply": reply}).rowcount:
            return None
        return self._first(RECORDS.where(ReplyRow.id == reply))

    @writes
    def count_attempt(self, reply: int) -> None:
        self.db.execute(UPDATE.values(attempts=ReplyRow.attempts + 1), {"reply": reply})

    @reads
    def get(self, channel: str, reply: int) -> ReplyRecord | None:
        return self._first(RECORDS.where(ReplyRow.channel == channel, ReplyRow.id == reply))

    @reads
    def newest(self, channel: str) -> ReplyRecord | None:
        """The newest reply to a question, even if it failed or its text was deleted."""
        answers = ReplyRow.trigger.is_not(None) | ReplyRow.details.is_not(None)
        return self._first(RECORDS.where(ReplyRow.channel == channel, answers))

    @reads
    def newest_written(self, channel: str) -> ReplyRecord | None:
        return self._first(RECORDS.where(ReplyRow.channel == channel, ReplyRow.details.is_not(None)))

    @reads
    def pending(self) -> list[ReplyRecord]:
        return self._records(RECORDS.where(ReplyRow.pending).order_by(ReplyRow.id))

    @reads
    def posts(self, turn: int) -> list[Post]:
        return self._posts(turn)

    def _add_sources(self, reply: int, turns: Collection[int]) -> None:
        authors = self.db.scalars(select(TurnRow.author).where(TurnRow.id.in_(turns))).all()
        if len(authors) < len(turns):
            raise SourceErased
        for author in filter(None, authors):
            self.db.execute(insert(ReplySourceRow).prefix_with("OR IGNORE"), {"reply": reply, "author": author})

    def _posts(self, turn: int | None) -> list[Post]:
        return sorted(map(Post._make, self.db.execute(POSTS, {"turn": turn})), key=lambda post: post.id.zfill(20))

    def _first(self, query: Select[Any, Any, Any]) -> ReplyRecord | None:
        return next(iter(self._records(query.order_by(ReplyRow.id.desc()).limit(1))), None)

    def _records(self, query: Select[Any, Any, Any]) -> list[ReplyRecord]:
        return [
            ReplyRecord(
                id=row.id,
                place=ChannelRef(row.channel, row.server, row.parent),
                persona=row.persona,
                asker=row.asker,
                trigger=row.trigger,
                after=row.after,
                asked_at=row.asked_at,
                state=ReplyState(row.state),
                turn=row.turn,
                attempts=row.attempts,
                details=row.details,
            )
            for row in self.db.execute(query)
        ]

    def _add_turn(self, channel: str, *, persona: str, speaker: str, text: str) -> int:
        values = {"channel": channel, "persona": persona, "speaker": speaker, "text": text, "created_at": time.time()}
        return self.db.execute(insert(TurnRow), values).lastrowid
