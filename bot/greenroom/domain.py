"""The plain values that every layer speaks in. This module imports nothing from the package."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

DAY = 24 * 3600  # seconds

Mode = Literal["off", "mention", "name", "always"]


@dataclass(frozen=True)
class ChannelRef:
    """A channel's id, with those of its server and, for a thread, its parent channel."""

    id: str
    server: str | None = None
    parent: str | None = None


class ChannelSettings(NamedTuple):
    """What has been chosen for a channel. A thread has its parent's choices until it is given its own."""

    listening: bool = False  # The channel's messages are being stored.
    forgotten: bool = False  # It was erased, and nobody has addressed the bot there since.
    persona: str | None = None
    preset: str | None = None
    mode: Mode = "mention"
    chance: float = 0.0


@dataclass(frozen=True)
class Identity:
    """The Discord ids that the owner's allow and block lists are checked against.

    In a direct message, the servers, channels and roles are those that the user has in the servers that the lists name.
    """

    user: int
    roles: tuple[int, ...] | None = ()  # This is None if they could not be learnt.
    servers: tuple[int, ...] = ()
    channels: tuple[int, ...] = ()  # These are the channel, its parent and its category.
    bot_ids: tuple[int, ...] = ()  # For a bot or a webhook, these are its own id and its application's.


@dataclass(frozen=True)
class Message:
    """Something that a person said, as a front end hands it to the service."""

    place: ChannelRef
    author: str
    speaker: str
    text: str
    addressed: bool = True
    post: str | None = None  # The front end's id for the message makes a repeated event harmless.
    at: float = field(default_factory=time.time)
    edited_at: float | None = None
    persona: str | None = None  # This is who is asked, if it is not the channel's own persona.
    quote: "Message | None" = None  # This is what it replies to. It has no text if that is not to be had.
    replaces: str | None = None  # A proxy bot deleted this post in order to make the present one.
    identity: Identity | None = None  # This is None for the owner's own terminal and programs.
    withheld: bool = False  # The front end was not allowed to see the text.
    late: bool = False  # It was found by reading the channel afterwards.
    received_at: float = field(default_factory=time.time)

    @property
    def from_bot(self) -> bool:
        return bool(self.identity and self.identity.bot_ids)


class Standing(NamedTuple):
    """What the store knows that bears on whether one person's message may be kept in one channel."""

    channel: ChannelSettings
    opted_out: bool
    closed_until: float  # Earlier messages were erased, reset away, or said while the bot was not to listen.


class Turn(NamedTuple):
    """One stored line of a channel's history, by a person or by a persona."""

    id: int
    channel: str
    speaker: str
    text: str
    persona: str | None
    quote: str | None = None


class Post(NamedTuple):
    """A front end's message that shows a turn, or a part of one."""

    id: str
    webhook: str | None = None


class ReplyState(StrEnum):
    """Where a reply is in its life. Only `replies/lifecycle.py` takes a reply from one state to the next."""

    QUEUED = "queued"
    WRITING = "writing"
    WRITTEN = "written"
    SHOWN = "shown"
    CANCELLED = "cancelled"
    FAILED = "failed"

    def may_become(self, state: "ReplyState") -> bool:
        return state in _TRANSITIONS[self]


_TRANSITIONS = {
    ReplyState.QUEUED: {ReplyState.WRITING, ReplyState.CANCELLED, ReplyState.FAILED},
    ReplyState.WRITING: {ReplyState.WRITTEN, ReplyState.CANCELLED, ReplyState.FAILED},
    ReplyState.WRITTEN: {ReplyState.SHOWN, ReplyState.CANCELLED, ReplyState.FAILED},
    # Retry and Continue send a finished reply round again.
    ReplyState.SHOWN: {ReplyState.QUEUED},
    ReplyState.CANCELLED: {ReplyState.QUEUED},
    ReplyState.FAILED: {ReplyState.QUEUED},
}


@dataclass(frozen=True)
class ReplyRecord:
    """What the store keeps of a reply, so that a restart can finish it."""

    id: int
    place: ChannelRef
    persona: str
    asker: str
    trigger: int | None  # This is the turn that it answers. A greeting has none, and nor has an erased question.
    after: str | None  # This is the post that asked for it.
    asked_at: float
    state: ReplyState = ReplyState.QUEUED
    turn: int | None = None  # This is its own text, once that is written.
    attempts: int = 1
    details: dict[str, Any] | None = None
