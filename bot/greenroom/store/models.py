"""The tables. A change here needs a migration: see docs/development.md. Times are seconds since 1970."""

from typing import Any, ClassVar

from sqlalchemy import JSON, Float, ForeignKey, Index, true
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {float: Float}


def is_ours(name: str | None, *_: object) -> bool:
    """Tells Alembic to leave out the search index, whose tables SQLite makes for itself."""
    return not (name or "").startswith("turn_words")


class ChannelRow(Base):
    __tablename__ = "channels"

    id: Mapped[str] = mapped_column(primary_key=True)
    listening: Mapped[bool] = mapped_column(default=False, server_default=true())  # since the bot was addressed there
    server: Mapped[str | None]
    parent: Mapped[str | None]  # of a thread, whose unset settings are the parent's
    persona: Mapped[str | None]
    preset: Mapped[str | None]
    mode: Mapped[str | None]
    chance: Mapped[float | None]
    reset_after: Mapped[int] = mapped_column(default=0)  # turns up to this id are hidden from prompts
    closed_until: Mapped[float | None]  # earlier messages are not stored, so that reading Discord undoes nothing


class TurnRow(Base):
    __tablename__ = "turns"
    # Ids are never reused, since resets and windows point at them.
    __table_args__ = (Index("turns_by_channel", "channel", "id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"))
    author: Mapped[str | None] = mapped_column(index=True)  # the front end's id for a person
    persona: Mapped[str | None]  # set when a persona spoke
    speaker: Mapped[str]
    text: Mapped[str]
    created_at: Mapped[float]
    edited_at: Mapped[float | None]
    quote: Mapped[str | None]  # the post that this replies to: a reference, so that a deletion reaches it
    only_quoted: Mapped[bool | None]  # an old message, kept for a reply to it and otherwise not part of the history


class PostRow(Base):
    """The Discord messages that show a turn: none in the terminal, several for a split reply."""

    __tablename__ = "posts"

    id: Mapped[str] = mapped_column(primary_key=True)
    turn: Mapped[int] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"), index=True)
    webhook: Mapped[str | None]  # only the webhook that made a post can edit it


class WindowRow(Base):
    """Where a persona's view of a channel starts, once history has been trimmed."""

    __tablename__ = "windows"

    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"), primary_key=True)
    persona: Mapped[str] = mapped_column(primary_key=True)
    start: Mapped[int]


class ReplyRow(Base):
    """A reply, from the moment that it is owed. It holds no text."""

    __tablename__ = "replies"
    __table_args__ = (Index("replies_by_channel", "channel", "id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"))
    persona: Mapped[str]
    asker: Mapped[str] = mapped_column(index=True)
    trigger: Mapped[int | None] = mapped_column(ForeignKey("turns.id", ondelete="SET NULL"), index=True)
    after: Mapped[str | None] = mapped_column(index=True)  # the post that asked for it
    turn: Mapped[int | None] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"), index=True)  # once written
    pending: Mapped[bool] = mapped_column(index=True)  # until the front end shows what is stored
    attempts: Mapped[int]
    asked_at: Mapped[float]
    details: Mapped[dict[str, Any] | None] = mapped_column(JSON)  # its source turns, settings and timings


class TombstoneRow(Base):
    """A deleted post, in case its deletion overtook it."""

    __tablename__ = "tombstones"

    post: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[float]


class PersonRow(Base):
    __tablename__ = "people"

    id: Mapped[str] = mapped_column(primary_key=True)
    opted_out: Mapped[bool]
    closed_until: Mapped[float]


class DepartureRow(Base):
    """A server that the bot is no longer in."""

    __tablename__ = "departures"

    server: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[float]
