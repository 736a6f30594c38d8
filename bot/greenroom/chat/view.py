"""A persona's view of a channel: its stored history, joined to the pure functions of `prompt`."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.chat.types import Scene
from greenroom.config.catalog import Role
from greenroom.prompt import window
from greenroom.prompt.transcript import Line, Tokens, Transcript
from greenroom.store.store import Store
from greenroom.store.turns import History


@dataclass(frozen=True)
class View:
    role: Role
    history: History
    transcript: Transcript

    @property
    def scene(self) -> Scene:
        return Scene(self.role, self.history.turns)

    def prompt(self, notes: Sequence[str] = (), begun: str = "") -> window.Prompt:
        """`begun` is the start of a reply that the persona is to continue."""
        *earlier, newest = self.history.turns
        if (quoted := self.history.quoted) and [quoted] != earlier[-1:]:
            notes = [f"{newest.speaker} is replying to {quoted.speaker}, who said: {quoted.text}", *notes]
        frame = window.continuing(self.transcript, self.role.frame(self.transcript), begun)
        return window.build(self.transcript, frame, self._lines(), self.history.start, notes)

    def foresee(self) -> list[window.Prompt]:
        return window.foresee(self.transcript, self.role.frame(self.transcript), self._lines(), self.history.start)

    def _lines(self) -> list[Line]:
        return [Line(turn.id, turn.speaker, turn.text, turn.persona == self.role.id) for turn in self.history.turns]


class Views:
    def __init__(self, store: Store, transcript: Transcript) -> None:
        self._store, self.transcript = store, transcript
        self.most_lines = window.most_lines(transcript.vocabulary.window)

    async def open(
        self, newest: int | None, role: Role, start: int | None = None, end: int | None = None
    ) -> View | None:
        """The view that ends with a turn. None if that turn is gone or was reset away."""
        history = await self._store.turns.history(newest, role.id, self.most_lines, start, end) if newest else None
        return View(role, history, self.transcript) if history else None

    async def keep_start(self, view: View, prompt: window.Prompt) -> Tokens:
        if prompt.start != view.history.start:
            await self._store.channels.move_window(view.history.turns[-1].channel, view.role.id, prompt.start)
        return prompt.tokens
