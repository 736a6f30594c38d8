"""Each channel's settings, and each person's."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from greenroom.domain import ChannelRef, ChannelSettings, Message, Standing
from greenroom.store.models import ChannelRow, PersonRow, TurnRow, WindowRow
from greenroom.store.queue import Queries, reads, writes

# Statements that run for every message are built once, since building costs more than running.
ONE_CHANNEL = select(ChannelRow).where(ChannelRow.id == bindparam("id"))
ONE_PERSON = select(PersonRow).where(PersonRow.id == bindparam("id"))

# The gate's decision. A write asks it inside its own transaction, so that an opt-out cannot come in between.
Admits = Callable[[Message, Standing], bool]


def upsert_channel(db: Connection, place: ChannelRef, **values: Any) -> None:
    values |= {"server": place.server, "parent": place.parent}
    db.execute(insert(ChannelRow).values(id=place.id, **values).on_conflict_do_update(["id"], set_=values))


def standing_of(db: Connection, place: ChannelRef, author: str) -> Standing:
    rows = _own_and_parent(db, place)
    person = db.execute(ONE_PERSON, {"id": author}).first()
    closures = [row.closed_until or 0.0 for row in (*rows, person) if row]
    return Standing(
        channel=_settings(place, rows),
        opted_out=bool(person and person.opted_out),
        closed_until=max(closures, default=0.0),
    )


def _own_and_parent(db: Connection, place: ChannelRef) -> list[Row[Any]]:
    rows = [db.execute(ONE_CHANNEL, {"id": id}).first() for id in (place.id, place.parent) if id]
    return [row for row in rows if row]


def _settings(place: ChannelRef, rows: list[Row[Any]]) -> ChannelSettings:
    """A thread's own row comes last in the loop, so that what it sets wins over its parent's."""
    settings = ChannelSettings()
    for row in reversed(rows):
        if row.persona:  # A persona switch ends the preset that was chosen before it.
            settings = settings._replace(persona=row.persona, preset=None)
        if row.preset:
            settings = settings._replace(preset=row.preset)
        if row.mode:
            settings = settings._replace(mode=row.mode, chance=row.chance or 0.0)
        if row.id == place.id:
            settings = settings._replace(listening=row.listening, forgotten=row.forgotten)
    return settings


class Channels(Queries):
    """Queries on what has been chosen for a channel, and on who may be heard in it."""

    @reads
    def get(self, place: ChannelRef) -> ChannelSettings:
        return _settings(place, _own_and_parent(self.db, place))

    @reads
    def standing(self, place: ChannelRef, author: str) -> Standing:
        return standing_of(self.db, place, author)

    @reads
    def known(self) -> list[tuple[ChannelRef, float | None]]:
        """Every channel, with the time of its newest turn if it has one."""
        newest = select(TurnRow.created_at).where(TurnRow.channel == ChannelRow.id).order_by(TurnRow.id.desc()).limit(1)
        rows = self.db.execute(select(ChannelRow.id, ChannelRow.server, ChannelRow.parent, newest.scalar_subquery()))
        return [(ChannelRef(id, server, parent), at) for id, server, parent, at in rows]

    @writes
    def configure(self, /, place: ChannelRef, **values: str | float | None) -> None:
        upsert_channel(self.db, place, **values)

    @writes
    def start_listening(self, message: Message, admits: Admits) -> None:
        if admits(message, standing_of(self.db, message.place, message.author)):
            upsert_channel(self.db, message.place, listening=True, forgotten=False)

    @writes
    def opt_out(self, author: str, out: bool, at: float) -> None:
        # Opting back in must not reach into the time between.
        values = {"opted_out": out, "closed_until": at}
        self.db.execute(insert(PersonRow).values(id=author, **values).on_conflict_do_update(["id"], set_=values))

    @writes
    def reset(self, place: ChannelRef, at: float) -> None:
        newest = self.db.scalar(select(func.max(TurnRow.id)).where(TurnRow.channel == place.id))
        upsert_channel(self.db, place, reset_after=newest or 0, closed_until=at)
        self.db.execute(delete(WindowRow).where(WindowRow.channel == place.id))

    @writes
    def move_window(self, channel: str, persona: str, start: int) -> None:
        row = insert(WindowRow).values(channel=channel, persona=persona, start=start)
        self.db.execute(row.on_conflict_do_update(["channel", "persona"], set_={"start": start}))
