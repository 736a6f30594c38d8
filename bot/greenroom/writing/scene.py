"""What the writer and the hooks work with."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.domain import ChannelRef, Turn
from greenroom.engine.request import Request
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.words import key_words

MOST_NEWS = 12


@dataclass(frozen=True)
class Draft:
    """The approved text so far. It usually extends the draft before, but a second attempt starts over."""

    role: ResolvedPersona
    text: str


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

    role: ResolvedPersona
    place: ChannelRef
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
            prompt, role.sampling_params(), seed, False, place.server or place.id, place.id, role.model, role.adapter
        )

    def news_in(self, text: str) -> tuple[str, ...]:
        """The words that a text adds to the message and the persona's name."""
        known = key_words(f"{self.message} {self.role.persona.name}")
        return tuple(word for stem, word in key_words(text).items() if stem not in known)[:MOST_NEWS]
