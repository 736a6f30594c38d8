"""A persona's window on a channel: its stored history, joined to the pure functions of `prompt`."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from greenroom.domain import ChannelRef
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.store.store import Store
from greenroom.store.turns import History
from greenroom.writing.scene import Scene


@dataclass(frozen=True)
class HistoryWindow:
    """The turns that one persona may see, ending with the one to answer."""

    role: ResolvedPersona
    history: History

    def scene(self, place: ChannelRef) -> Scene:
        """The scene has only the turns that the prompt will hold."""
        start = window.next_start(self.role.layout, self.role.frame(), self._lines(), self.history.start)
        *earlier, newest = self.history.turns
        return Scene(self.role, place, [*(turn for turn in earlier if turn.id >= start), newest])

    def prompt(self, scene: Scene, begun: str = "") -> window.Prompt:
        """`begun` is the start of a reply that the persona is to continue."""
        *earlier, newest = self.history.turns
        notes = [note.text for note in scene.notes]
        quoted = self.history.quoted
        if quoted and [quoted] != earlier[-1:]:
            notes.insert(0, f"{newest.speaker} is replying to {quoted.speaker}, who said: {quoted.text}")
        frame = window.continuing(self.role.layout, self.role.frame(), begun)
        return window.build(self.role.layout, frame, self._lines(), self.history.start, notes)

    def foresee(self) -> list[window.Prompt]:
        return window.foresee(self.role.layout, self.role.frame(), self._lines(), self.history.start)

    def without(self, turns: Collection[int]) -> "HistoryWindow":
        """The turn to answer always stays."""
        *earlier, newest = self.history.turns
        quoted = self.history.quoted
        history = self.history._replace(
            turns=[*(turn for turn in earlier if turn.id not in turns), newest],
            quoted=quoted if quoted and quoted.id not in turns else None,
        )
        return replace(self, history=history)

    def _lines(self) -> list[Line]:
        return [Line(turn.id, turn.speaker, turn.text, turn.persona == self.role.id) for turn in self.history.turns]


async def read_window(
    store: Store, role: ResolvedPersona, newest: int | None, *, start: int | None = None, end: int | None = None
) -> HistoryWindow | None:
    """The window that ends with a turn. None if that turn is gone or was reset away."""
    if newest is None:
        return None
    most = window.most_lines(role.layout.vocabulary.window)
    history = await store.turns.history(newest, role.id, most, start, end)
    return HistoryWindow(role, history) if history else None


async def save_window_start(store: Store, history_window: HistoryWindow, prompt: window.Prompt) -> None:
    history = history_window.history
    if prompt.start != history.start:
        await store.channels.move_window(history.turns[-1].channel, history_window.role.id, prompt.start)
