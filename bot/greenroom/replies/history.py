"""A persona's view of a channel: its stored history, joined to the pure functions of `prompt`."""

from dataclasses import dataclass

from greenroom.domain import ChannelRef
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.store.store import Store
from greenroom.store.turns import History
from greenroom.writing.scene import Scene


@dataclass(frozen=True)
class HistoryWindow:
    role: ResolvedPersona
    history: History

    def scene(self, place: ChannelRef) -> Scene:
        """Only the turns that the window will hold."""
        start = window.next_start(self.role.layout, self.role.frame(), self._lines(), self.history.start)
        *earlier, newest = self.history.turns
        return Scene(self.role, place, [*(turn for turn in earlier if turn.id >= start), newest])

    def prompt(self, scene: Scene, begun: str = "") -> window.Prompt:
        """`begun` is the start of a reply that the persona is to continue."""
        *earlier, newest = self.history.turns
        notes = [note.text for note in scene.notes]
        if (quoted := self.history.quoted) and [quoted] != earlier[-1:]:
            notes.insert(0, f"{newest.speaker} is replying to {quoted.speaker}, who said: {quoted.text}")
        frame = window.continuing(self.role.layout, self.role.frame(), begun)
        return window.build(self.role.layout, frame, self._lines(), self.history.start, notes)

    def foresee(self) -> list[window.Prompt]:
        return window.foresee(self.role.layout, self.role.frame(), self._lines(), self.history.start)

    def _lines(self) -> list[Line]:
        return [Line(turn.id, turn.speaker, turn.text, turn.persona == self.role.id) for turn in self.history.turns]


class HistoryReader:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def open(
        self, newest: int | None, role: ResolvedPersona, start: int | None = None, end: int | None = None
    ) -> HistoryWindow | None:
        """The view that ends with a turn. None if that turn is gone or was reset away."""
        most = window.most_lines(role.layout.vocabulary.window)
        history = await self._store.turns.history(newest, role.id, most, start, end) if newest else None
        return HistoryWindow(role, history) if history else None

    async def keep_start(self, view: HistoryWindow, prompt: window.Prompt) -> None:
        if prompt.start != view.history.start:
            await self._store.channels.move_window(view.history.turns[-1].channel, view.role.id, prompt.start)
