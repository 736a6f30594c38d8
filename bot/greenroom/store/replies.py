"""A reply's way from owed, to written, to shown. Each step is stored, so that a restart can take the next one."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from greenroom.domain import ChannelRef, Post, ReplyRecord, Turn
from greenroom.store.channels import upsert_channel
from greenroom.store.models import ChannelRow, PostRow, ReplyRow, TombstoneRow, TurnRow
from greenroom.store.queue import Queries, reads, writes

REPLIES = select(ReplyRow, ChannelRow.server, ChannelRow.parent).join(ChannelRow)
ONE_REPLY = select(ReplyRow.turn).where(ReplyRow.id == bindparam("reply"))
UPDATE = update(ReplyRow).where(ReplyRow.id == bindparam("reply"))
POSTS = select(PostRow.id, PostRow.webhook).where(PostRow.turn == bindparam("turn"))
FORGET_POSTS = delete(PostRow).where(PostRow.turn == bindparam("turn"))
BURIED = select(TombstoneRow.post).where(TombstoneRow.post.in_(bindparam("posts", expanding=True)))
PREVIOUS = (
    select(ReplyRow.turn)
    .where(ReplyRow.channel == bindparam("channel"), ReplyRow.turn < bindparam("turn"), ReplyRow.details.is_not(None))
    .order_by(ReplyRow.id.desc())
    .limit(1)
)


def add_owed(
    db: Connection, place: ChannelRef, persona: str, asker: str, after: str | None, **links: int
) -> ReplyRecord:
    now = time.time()
    values = {"channel": place.id, "persona": persona, "asker": asker, "after": after, "asked_at": now}
    id = db.execute(insert(ReplyRow), values | links | {"pending": True, "attempts": 1}).lastrowid
    return ReplyRecord(id, place, persona, asker, links.get("trigger"), after, now, links.get("turn"))


class Replies(Queries):
    @writes
    def add_greeting(
        self, place: ChannelRef, persona: str, speaker: str, text: str, asker: str, after: str | None
    ) -> ReplyRecord:
        upsert_channel(self.db, place, listening=True)
        return add_owed(self.db, place, persona, asker, after, turn=self._add_turn(place.id, persona, speaker, text))

    @writes
    def call_on(self, place: ChannelRef, persona: str, asker: str, trigger: int | None) -> ReplyRecord | None:
        since_reset = (ChannelRow.id == place.id, TurnRow.id > ChannelRow.reset_after, TurnRow.only_quoted.is_(None))
        newest = select(TurnRow.id).join(ChannelRow).where(*since_reset).order_by(TurnRow.id.desc()).limit(1)
        trigger = trigger or self.db.scalar(newest)
        return add_owed(self.db, place, persona, asker, None, trigger=trigger) if trigger else None

    @writes
    def write(self, owed: ReplyRecord, persona: str, speaker: str, text: str, details: dict[str, Any]) -> Turn | None:
        """Adds the reply's turn, or replaces its text. None if the reply is no longer owed."""
        if not (row := self.db.execute(ONE_REPLY, {"reply": owed.id}).first()):
            return None
        if turn := row.turn:
            self.db.execute(update(TurnRow).where(TurnRow.id == turn).values(text=text))
        else:
            turn = self._add_turn(owed.place.id, persona, speaker, text)
        self.db.execute(UPDATE, {"reply": owed.id, "turn": turn, "persona": persona, "details": details})
        return Turn(turn, owed.place.id, speaker, text, persona)

    @writes
    def shown(self, reply: int, turn: Turn, posts: Sequence[Post], *, pending: bool = False) -> list[Post]:
        """Records where a reply is, and returns the posts of the reply before it."""
        if not self.db.execute(UPDATE, {"reply": reply, "pending": pending}).rowcount:
            return []
        if self.db.scalar(BURIED, {"posts": [post.id for post in posts]}):  # deleted before we got here
            self.db.execute(delete(TurnRow).where(TurnRow.id == turn.id))
            return []
        self.db.execute(FORGET_POSTS, {"turn": turn.id})
        if posts:
            self.db.execute(insert(PostRow), [post._asdict() | {"turn": turn.id} for post in posts])
        return self._posts(self.db.scalar(PREVIOUS, {"channel": turn.channel, "turn": turn.id}))

    @writes
    def drop(self, reply: int) -> None:
        """Nobody saw it, so the persona should not remember it either."""
        self._drop(reply)

    @writes
    def give_up(self, owed: ReplyRecord, showing: Turn | None) -> None:
        """It cannot be posted. If it was to replace a text that is still `showing`, that text stands."""
        if showing and self._posts(showing.id):
            self.db.execute(update(TurnRow).where(TurnRow.id == showing.id).values(text=showing.text))
            self.db.execute(UPDATE, {"reply": owed.id, "pending": False, "details": owed.details})
        else:
            self._drop(owed.id)

    @writes
    def reopen(self, reply: int) -> None:
        self.db.execute(UPDATE, {"reply": reply, "pending": True, "attempts": 1, "asked_at": time.time()})

    @writes
    def try_again(self, reply: int) -> ReplyRecord | None:
        """Counts an attempt at a reply, if it is still pending."""
        self.db.execute(UPDATE.where(ReplyRow.pending).values(attempts=ReplyRow.attempts + 1), {"reply": reply})
        return next(iter(self._owed(REPLIES.where(ReplyRow.id == reply, ReplyRow.pending))), None)

    @reads
    def find(self, channel: str, reply: int | None = None) -> ReplyRecord | None:
        """A written reply of this channel: the newest, unless one is named."""
        written = REPLIES.where(ReplyRow.channel == channel, ReplyRow.details.is_not(None))
        chosen = written if reply is None else written.where(ReplyRow.id == reply)
        return next(iter(self._owed(chosen.order_by(ReplyRow.id.desc()).limit(1))), None)

    @reads
    def pending(self) -> list[ReplyRecord]:
        return self._owed(REPLIES.where(ReplyRow.pending).order_by(ReplyRow.id))

    @reads
    def posts(self, turn: int) -> list[Post]:
        return self._posts(turn)

    def _drop(self, reply: int) -> None:
        self.db.execute(delete(TurnRow).where(TurnRow.id == ONE_REPLY.scalar_subquery()), {"reply": reply})
        self.db.execute(delete(ReplyRow).where(ReplyRow.id == reply))

    def _posts(self, turn: int | None) -> list[Post]:
        return sorted(map(Post._make, self.db.execute(POSTS, {"turn": turn})), key=lambda post: post.id.zfill(20))

    def _owed(self, query: Select[Any, Any, Any]) -> list[ReplyRecord]:
        fields = [name for name in ReplyRecord.__dataclass_fields__ if name != "place"]
        rows = self.db.execute(query).mappings()
        return [
            ReplyRecord(
                place=ChannelRef(row["channel"], row["server"], row["parent"]), **{name: row[name] for name in fields}
            )
            for row in rows
        ]

    def _add_turn(self, channel: str, persona: str, speaker: str, text: str) -> int:
        values = {"channel": channel, "persona": persona, "speaker": speaker, "text": text, "created_at": time.time()}
        return self.db.execute(insert(TurnRow), values).lastrowid
