"""Each channel's settings."""

from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from greenroom.domain import ChannelRef, ChannelSettings
from greenroom.store.models import ChannelRow, ReplyRow, TurnRow, WindowRow
from greenroom.store.queue import Queries, reads, writes

# Statements that run for every message are built once, since building costs more than running.
ONE_CHANNEL = select(ChannelRow).where(ChannelRow.id == bindparam("id"))


def upsert_channel(db: Connection, place: ChannelRef, **values: Any) -> None:
    values |= {"server": place.server, "parent": place.parent}
    db.execute(insert(ChannelRow).values(id=place.id, **values).on_conflict_do_update(["id"], set_=values))


class Channels(Queries):
    @reads
    def get(self, place: ChannelRef) -> ChannelSettings:
        own = self.db.execute(ONE_CHANNEL, {"id": place.id}).first()
        parent = self.db.execute(ONE_CHANNEL, {"id": place.parent}).first() if place.parent else None
        rows = [row for row in (own, parent) if row]
        persona = next((row.persona for row in rows if row.persona), None)
        preset = next((row.preset for row in rows if row.preset or row.persona), None)  # a switch ends a preset
        mode = next(((row.mode, row.chance or 0.0) for row in rows if row.mode), ())
        return ChannelSettings(bool(own and own.listening), persona, preset, *mode)

    @writes
    def configure(self, /, place: ChannelRef, **values: str | float | None) -> None:
        upsert_channel(self.db, place, **values)

    @writes
    def reset(self, place: ChannelRef, at: float) -> None:
        newest = self.db.scalar(select(func.max(TurnRow.id)).where(TurnRow.channel == place.id))
        upsert_channel(self.db, place, reset_after=newest or 0, closed_until=at)
        self.db.execute(delete(WindowRow).where(WindowRow.channel == place.id))
        self.db.execute(delete(ReplyRow).where(ReplyRow.pending, ReplyRow.channel == place.id, ReplyRow.turn.is_(None)))

    @writes
    def move_window(self, channel: str, persona: str, start: int) -> None:
        row = insert(WindowRow).values(channel=channel, persona=persona, start=start)
        self.db.execute(row.on_conflict_do_update(["channel", "persona"], set_={"start": start}))

    @reads
    def listened_to(self) -> list[tuple[ChannelRef, float]]:
        """With the time of each one's newest turn."""
        newest = select(TurnRow.created_at).where(TurnRow.channel == ChannelRow.id).order_by(TurnRow.id.desc()).limit(1)
        columns = select(ChannelRow.id, ChannelRow.server, ChannelRow.parent, newest.scalar_subquery())
        rows = self.db.execute(columns.where(ChannelRow.listening))
        return [(ChannelRef(id, server, parent), at or 0.0) for id, server, parent, at in rows]
