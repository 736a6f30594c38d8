"""What a front end supplies to the service. The service calls these, and itself records what was shown."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom.domain import ChannelRef, Message, Post, ReplyRecord, Turn
from greenroom.personas.resolved import ResolvedPersona
from greenroom.replies.notices import Notice
from greenroom.worker.completion import Completion
from greenroom.writing.scene import Draft


class FrontendError(Exception):
    """The front end cannot do this just now. The service will try again."""


class PermanentError(FrontendError):
    """The front end was refused, and trying again would not help."""


class ChannelGone(PermanentError):
    """The channel has been deleted."""


@dataclass(frozen=True)
class ReplyRequest:
    """What a front end is told about a reply before any of it is written."""

    record: ReplyRecord
    speaker: str = ""  # This is the asker's name, if the reply follows straight on their message.
    delay: float = 0  # Writing starts after this many seconds, to allow for the rest of a burst.
    is_redo: bool = False  # Someone pressed Retry or Continue.
    is_resumed: bool = False  # An earlier attempt was interrupted, and may have left posts that nobody recorded.


@dataclass(frozen=True)
class Reply:
    """A reply's final text, which is already stored."""

    role: ResolvedPersona
    turn: Turn
    completion: Completion | None = None  # This is None if it was stopped, or was not written just now.


@dataclass(frozen=True)
class Publication:
    """Where a reply is shown. A front end whose messages have no ids leaves this empty."""

    posts: Sequence[Post] = ()
    has_leftovers: bool = False  # Other posts of this reply may exist, so `withdraw` must follow.


class Display(ABC):
    """Shows one reply. It gets drafts and notices, and then `publish`, `withdraw` or both."""

    # A front end sets this once part of the reply may be showing. A newer message then no longer replaces the reply.
    visible = False

    async def open(self, posts: Sequence[Post]) -> None:  # noqa: B027
        """Is called first, with the posts that already show an earlier text of this reply."""

    @abstractmethod
    def draft(self, draft: Draft) -> None:
        """Offers the approved text so far. This must not wait, and may ignore the draft."""

    @abstractmethod
    async def publish(self, reply: Reply) -> Publication:
        """Shows the final text in place of any draft. The channel's next reply waits until this returns."""

    async def withdraw(self, keep: Sequence[Post]) -> None:  # noqa: B027
        """Removes every post of this reply but those to `keep`."""

    @abstractmethod
    async def notice(self, notice: Notice) -> None:
        """Says something in the bot's own voice."""

    async def close(self, previous: Sequence[Post]) -> None:  # noqa: B027
        """Is called last, whatever happened. If this reply was shown, `previous` are the posts of the one before."""


class Frontend(Protocol):
    """A way of talking to the personas."""

    def display(self, request: ReplyRequest, /) -> Display: ...


@dataclass(frozen=True)
class PostCheck:
    """What a front end found when it looked some stored posts up."""

    present: Sequence[str]
    edited: Sequence[Message]
    deleted: Sequence[str]


class RemoteFrontend(Frontend, Protocol):
    """A front end whose messages outlive the process, and can change while the bot is not looking."""

    def owns(self, place: ChannelRef) -> bool: ...

    async def check_posts(self, place: ChannelRef, posts: Sequence[str]) -> PostCheck:
        """Looks up as many of the posts as one request covers, newest first, and at least one."""
