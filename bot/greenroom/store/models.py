"""The tables. A change here needs a migration: see docs/development.md. Times are seconds since 1970."""

from typing import Any, ClassVar

from sqlalchemy import JSON, Float, ForeignKey, Index, false, true
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {float: Float}


def is_ours(name: str | None, *_: object) -> bool:
    """Tells Alembic to leave out the search index, whose tables SQLite makes for itself."""
    return not (name or "").startswith("turn_words")


class ChannelRow(Base):
    """A channel that has a history or settings."""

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
    forgotten: Mapped[bool] = mapped_column(default=False, server_default=false())  # until it is next addressed
    unread_after: Mapped[str | None]  # the post after which messages may be missing, while catching up is unfinished


class TurnRow(Base):
    """One line of a channel's history."""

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
    checked_at: Mapped[float] = mapped_column(index=True, server_default="0")  # when it was last seen in Discord


class WindowRow(Base):
    """Where a persona's view of a channel starts, once history has been trimmed."""

    __tablename__ = "windows"

    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"), primary_key=True)
    persona: Mapped[str] = mapped_column(primary_key=True)
    start: Mapped[int]


class ReplyRow(Base):
    """A reply's record, which is added together with its question. It holds no text."""

    __tablename__ = "replies"
    __table_args__ = (Index("replies_by_channel", "channel", "id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"))
    persona: Mapped[str]
    asker: Mapped[str] = mapped_column(index=True)
    trigger: Mapped[int | None] = mapped_column(ForeignKey("turns.id", ondelete="SET NULL"), index=True)
    after: Mapped[str | None] = mapped_column(index=True)  # the post that asked for it
    turn: Mapped[int | None] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"), index=True)  # once written
    state: Mapped[str] = mapped_column(server_default="shown")  # a ReplyState; one being written is stored as queued
    pending: Mapped[bool] = mapped_column(index=True)  # until the front end is known to match that state
    attempts: Mapped[int]
    asked_at: Mapped[float]
    details: Mapped[dict[str, Any] | None] = mapped_column(JSON)  # its source turns, settings and timings


class ReplySourceRow(Base):
    """A person whose message was recalled or quoted for a reply. Forgetting them erases that reply too."""

    __tablename__ = "reply_sources"

    reply: Mapped[int] = mapped_column(ForeignKey("replies.id", ondelete="CASCADE"), primary_key=True)
    author: Mapped[str] = mapped_column(primary_key=True, index=True)


class TombstoneRow(Base):
    """The ids of an erased message. They keep it from being stored again, and hold its place for a repost or edit."""

    __tablename__ = "tombstones"

    post: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[float]
    edited_at: Mapped[float | None]  # set if an edit erased it, since a later edit may then bring it back
    turn: Mapped[int | None]  # the id that its turn had
    reply: Mapped[int | None]  # the reply that had answered it


class PersonRow(Base):
    """Someone who has opted out or asked to be forgotten."""

    __tablename__ = "people"

    id: Mapped[str] = mapped_column(primary_key=True)
    opted_out: Mapped[bool]
    closed_until: Mapped[float]


class DepartureRow(Base):
    """A server that the bot is no longer in."""

    __tablename__ = "departures"

    server: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[float]
