"""Every query. They run one at a time, in the order asked, on a thread of their own."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from greenroom.errors import UserError
from greenroom.store.database import connect
from greenroom.store.models import ChannelRow, PostRow, TurnRow, WindowRow
from greenroom.store.records import Channel, Turn

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class StoreError(UserError):
    """The database cannot be read or written just now."""


def _transaction(
    query: Callable[Concatenate["Store", Arguments], Result],
) -> Callable[Concatenate["Store", Arguments], Coroutine[Any, Any, Result]]:
    async def queued(store: "Store", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        def run() -> Result:
            with store.db.begin():
                return query(store, *args, **kwargs)

        return await store.on_thread(run)

    return queued


class Store:
    db: Connection

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "store")

    async def __aenter__(self) -> Self:
        self.db = await self.on_thread(lambda: connect(self._path))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.on_thread(self.db.close)
        self._thread.shutdown()

    async def on_thread(self, work: Callable[[], Result]) -> Result:
        try:
            # Shielded, so that a write that was asked for happens even if its caller is cancelled.
            return await asyncio.shield(asyncio.wrap_future(self._thread.submit(work)))
        except (DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error.strerror
            raise StoreError(f"{self._path}: {cause}. Check the file, its folder's permissions and the disk.") from None

    @_transaction
    def channel(self, channel: str) -> Channel:
        row = self.db.execute(select(ChannelRow.persona, ChannelRow.preset).where(ChannelRow.id == channel)).first()
        return Channel(*row or ())

    @_transaction
    def configure(self, /, channel: str, **values: str | None) -> None:
        self._upsert_channel(channel, values)

    @_transaction
    def reset(self, channel: str) -> None:
        newest = self.db.scalar(select(func.max(TurnRow.id)).where(TurnRow.channel == channel))
        if newest:
            self._upsert_channel(channel, {"reset_after": newest})
            self.db.execute(delete(WindowRow).where(WindowRow.channel == channel))

    @_transaction
    def add_message(
        self, channel: str, author: str, speaker: str, text: str, post: str | None, *, opens: bool
    ) -> Turn | None:
        """None if the post is already stored, or the channel has no history and this message `opens` none."""
        if post and self.db.scalar(select(PostRow.turn).where(PostRow.id == post)):
            return None
        if not self.db.scalar(select(ChannelRow.id).where(ChannelRow.id == channel)):
            if not opens:
                return None
            self.db.execute(insert(ChannelRow), {"id": channel})
        turn = self._add_turn(channel, speaker, text, author=author)
        if post:
            self.db.execute(insert(PostRow), {"id": post, "turn": turn.id})
        return turn

    @_transaction
    def add_reply(self, channel: str, persona: str, speaker: str, text: str) -> Turn:
        return self._add_turn(channel, speaker, text, persona=persona)

    @_transaction
    def add_posts(self, turn: int, posts: Sequence[str]) -> None:
        self.db.execute(insert(PostRow).on_conflict_do_nothing(), [{"id": post, "turn": turn} for post in posts])

    @_transaction
    def drop_turn(self, turn: int) -> None:
        self.db.execute(delete(TurnRow).where(TurnRow.id == turn))

    @_transaction
    def turn_of(self, post: str) -> Turn | None:
        row = self.db.execute(_TURNS.join(PostRow, PostRow.turn == TurnRow.id).where(PostRow.id == post)).first()
        return Turn(*row) if row else None

    @_transaction
    def history(self, trigger: Turn, persona: str, limit: int) -> tuple[int, list[Turn]]:
        """The window's start, and up to `limit` turns from there, with `trigger` last. Empty if it was reset away.

        Replies that came after the trigger count, since they answer what came before it. Later messages wait.
        """
        window = select(WindowRow.start).where(WindowRow.channel == trigger.channel, WindowRow.persona == persona)
        start = self.db.scalar(window) or 0
        hidden = self.db.scalar(select(ChannelRow.reset_after).where(ChannelRow.id == trigger.channel)) or 0
        if trigger.id <= hidden:
            return start, []
        rows = self.db.execute(
            _TURNS.where(TurnRow.channel == trigger.channel, TurnRow.id >= max(start, hidden + 1))
            .where((TurnRow.id < trigger.id) | ((TurnRow.id > trigger.id) & TurnRow.persona.is_not(None)))
            .order_by(TurnRow.id.desc())
            .limit(limit)
        )
        return start, [*map(Turn._make, reversed(rows.all())), trigger]

    @_transaction
    def move_window(self, channel: str, persona: str, start: int) -> None:
        row = insert(WindowRow).values(channel=channel, persona=persona, start=start)
        self.db.execute(row.on_conflict_do_update(["channel", "persona"], set_={"start": start}))

    def _upsert_channel(self, channel: str, values: dict[str, Any]) -> None:
        self.db.execute(insert(ChannelRow).values(id=channel, **values).on_conflict_do_update(["id"], set_=values))

    def _add_turn(
        self, channel: str, speaker: str, text: str, author: str | None = None, persona: str | None = None
    ) -> Turn:
        values = {"channel": channel, "speaker": speaker, "text": text, "author": author, "persona": persona}
        result = self.db.execute(insert(TurnRow), values | {"created_at": time.time()})
        return Turn(result.lastrowid, channel, speaker, text, persona)


_TURNS = select(TurnRow.id, TurnRow.channel, TurnRow.speaker, TurnRow.text, TurnRow.persona)
