"""What a front end is given to show."""

from dataclasses import dataclass

from greenroom.domain import Turn
from greenroom.personas.resolved import ResolvedPersona
from greenroom.worker.completion import Completion
from greenroom.writing.scene import Draft


@dataclass(frozen=True)
class Reply:
    role: ResolvedPersona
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
