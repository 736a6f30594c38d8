"""What the writer and the hooks work with."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.domain import ChannelRef, Turn
from greenroom.engine.request import Request
from greenroom.personas.resolved import ResolvedPersona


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
    quotes: str = ""  # what a person said, which a reply should not just read back
    source: int | None = None  # the stored turn that it repeats, which is checked before use and followed by erasure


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
    def own_replies(self) -> list[str]:
        """What this persona has said in the history, oldest first."""
        return [turn.text for turn in self.history if turn.persona == self.role.id]

    def request(self, prompt: tuple[int, ...], seed: int) -> Request:
        return Request(
            prompt=prompt,
            params=self.role.sampling_params(),
            seed=seed,
            server=self.place.server or self.place.id,
            channel=self.place.id,
            model=self.role.model,
            adapter=self.role.adapter,
        )
