"""What front ends and hooks get from the chat service."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from greenroom.config.catalog import Role
from greenroom.store.records import Turn
from greenroom.worker.completion import Completion


@dataclass(frozen=True)
class Draft:
    """The approved text so far. It usually extends the draft before, but a second attempt starts over."""

    role: Role
    text: str


@dataclass(frozen=True)
class Reply:
    role: Role
    turn: Turn
    completion: Completion | None = None  # None if it was stopped, or the model did not write it just now


@dataclass(frozen=True)
class Notice:
    """A word from the bot itself. It is not part of the history."""

    text: str
    failed: bool = True  # it stands in place of a reply


Update = Draft | Reply | Notice

LOST_FOR_WORDS = Notice("I couldn't think of a reply. Try putting it another way.")
TOO_BUSY = Notice("I'm too busy just now. Please ask again in a moment.")
TOO_FAST = Notice("That's a lot of questions. Give me a minute.")
BROKEN = Notice("Something went wrong with that reply. Please try again.")
CANNOT_SAVE = Notice("I can't save anything just now. I'll answer if that clears up soon.")


@dataclass(frozen=True)
class Scene:
    """Who is about to speak, and after what."""

    role: Role
    history: Sequence[Turn]  # ends with the message to answer


@dataclass
class Hooks:
    # Each returns notes for the prompt. They go just before the newest message, within a fixed allowance.
    context: list[Callable[[Scene], Awaitable[Sequence[str]]]] = field(default_factory=list)
    # Each returns true to reject a text. One that raises rejects it too.
    veto: list[Callable[[Scene, str], Awaitable[bool]]] = field(default_factory=list)
