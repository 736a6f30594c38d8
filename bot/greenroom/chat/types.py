"""What front ends and hooks get from the chat service."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.config.role import Role
from greenroom.engine.request import Request
from greenroom.prompt.words import key_words
from greenroom.store.records import Place, Turn
from greenroom.worker.completion import Completion

MOST_NEWS = 12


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
class Note:
    """A line for the prompt, which the persona reads and nobody said."""

    text: str
    answer: tuple[str, ...] = ()  # words of it that would answer the newest message; `best_of` favours them
    about_a_person: bool = False  # so the persona should not say "I"
    quotes: str = ""  # what a person said, which a reply should not just read back


@dataclass(frozen=True)
class Scene:
    """Who is about to speak, where, and after what."""

    role: Role
    place: Place
    history: Sequence[Turn]  # ends with the message to answer
    notes: Sequence[Note] = ()  # once the context hooks have run

    @property
    def message(self) -> str:
        return self.history[-1].text

    @property
    def answer(self) -> Note | None:
        return next((note for note in self.notes if note.answer), None)

    def request(self, prompt: tuple[int, ...], seed: int) -> Request:
        role, place = self.role, self.place
        return Request(
            prompt, role.strategy(), seed, False, place.server or place.id, place.id, role.model, role.adapter
        )

    def news_in(self, text: str) -> tuple[str, ...]:
        """The words that a text adds to the message and the persona's name."""
        known = key_words(f"{self.message} {self.role.persona.name}")
        return tuple(word for stem, word in key_words(text).items() if stem not in known)[:MOST_NEWS]
