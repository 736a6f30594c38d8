"""What goes into the store and what it hands out: plain values, usable on any thread."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Mode = Literal["off", "mention", "name", "always"]


@dataclass(frozen=True)
class ChannelRef:
    """A channel, and what it belongs to."""

    id: str
    server: str | None = None
    parent: str | None = None


@dataclass(frozen=True)
class Message:
    place: ChannelRef
    author: str
    speaker: str
    text: str
    addressed: bool = True
    post: str | None = None  # the front end's id for it, which makes a repeat harmless
    at: float = field(default_factory=time.time)
    edited_at: float | None = None
    persona: str | None = None  # who is asked, if not the channel's own
    quote: "Message | None" = None  # what it replies to; without text if that is not to be had or not to be kept
    replaces: str | None = None  # the post that a proxy bot took away to make this one
    from_bot: bool = False
    late: bool = False  # found by reading the channel afterwards


class ChannelSettings(NamedTuple):
    listening: bool = False
    persona: str | None = None
    preset: str | None = None
    mode: Mode = "mention"
    chance: float = 0.0


class Turn(NamedTuple):
    id: int
    channel: str
    speaker: str
    text: str
    persona: str | None
    quote: str | None = None


class Post(NamedTuple):
    id: str
    webhook: str | None = None


@dataclass(frozen=True)
class ReplyRecord:
    """A row of the replies table."""

    id: int
    place: ChannelRef
    persona: str
    asker: str
    trigger: int | None
    after: str | None
    asked_at: float
    turn: int | None = None
    attempts: int = 1
    details: dict[str, Any] | None = None
