"""The tables. A change here needs a migration: see docs/development.md."""

from sqlalchemy import Float, ForeignKey, Index
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    pass


class ChannelRow(Base):
    """A channel has a row, and a history, only once the bot was addressed or set up there."""

    __tablename__ = "channels"

    id: Mapped[str] = mapped_column(primary_key=True)
    persona: Mapped[str | None]
    preset: Mapped[str | None]
    reset_after: Mapped[int] = mapped_column(default=0)  # turns up to this id are hidden from prompts


class TurnRow(Base):
    __tablename__ = "turns"
    # Ids are never reused, since resets and windows point at them.
    __table_args__ = (Index("turns_by_channel", "channel", "id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"))
    author: Mapped[str | None]  # the front end's id for a person
    persona: Mapped[str | None]  # set when a persona spoke
    speaker: Mapped[str]
    text: Mapped[str]
    created_at: Mapped[float] = mapped_column(Float)


class PostRow(Base):
    """The Discord messages that show a turn: none in the terminal, several for a split reply."""

    __tablename__ = "posts"

    id: Mapped[str] = mapped_column(primary_key=True)
    turn: Mapped[int] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"), index=True)


class WindowRow(Base):
    """Where a persona's view of a channel starts, once history has been trimmed."""

    __tablename__ = "windows"

    channel: Mapped[str] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"), primary_key=True)
    persona: Mapped[str] = mapped_column(primary_key=True)
    start: Mapped[int]
