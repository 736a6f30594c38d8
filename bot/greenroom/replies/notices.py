"""What the bot says in its own voice."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """A word from the bot itself. It is not part of the history."""

    text: str
    failed: bool = True  # It stands in place of a reply.


LOST_FOR_WORDS = Notice("I couldn't think of a reply. Try putting it another way.")
TOO_BUSY = Notice("I'm too busy just now. Please ask again in a moment.")
TOO_FAST = Notice("That's a lot of questions. Give me a minute.")
BROKEN = Notice("Something went wrong with that reply. Please try again.")
CANNOT_SAVE = Notice("I can't save anything just now. I'll answer if that clears up soon.")
