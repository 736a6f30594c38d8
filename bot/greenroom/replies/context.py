"""Gathering what a reply's prompt is made of. No stored text gets in here without being checked first."""

from dataclasses import dataclass, replace

from greenroom.domain import ChannelRef, ReplyRecord, Turn
from greenroom.errors import UserError
from greenroom.personas.resolved import ResolvedPersona
from greenroom.replies.history import HistoryWindow, read_window
from greenroom.replies.privacy import Privacy
from greenroom.replies.reconciling import Reconciler, Verdict
from greenroom.store.store import Store
from greenroom.writing.hooks import Hooks
from greenroom.writing.scene import Scene

REPLY_PATIENCE_SECONDS = 2.0  # After this a reply goes ahead with the turns that have been checked so far.
INSPECT_PATIENCE_SECONDS = 20.0
RECALL_ROUNDS = 3


@dataclass(frozen=True)
class ReplyContext:
    """The history and the notes for one prompt."""

    window: HistoryWindow
    scene: Scene

    @property
    def sources(self) -> set[int]:
        """The turns that were recalled or quoted for it."""
        quoted = self.window.history.quoted
        return _recalled(self.scene) | ({quoted.id} if quoted else set())


class ContextBuilder:
    """Reads a reply's window, and runs the context hooks on it."""

    def __init__(self, store: Store, hooks: Hooks, privacy: Privacy, reconciler: Reconciler) -> None:
        self._store = store
        self._hooks = hooks
        self._privacy = privacy
        self._reconciler = reconciler

    async def build(self, record: ReplyRecord, role: ResolvedPersona, *, to_show: bool = False) -> ReplyContext | None:
        """None if the question is gone. `to_show` is for a prompt that a person will read."""
        await self._privacy.retry_postponed()
        window = await self._checked_window(record, role, to_show)
        if not window:
            return None
        return ReplyContext(window, await self._with_checked_notes(window.scene(record.place), to_show))

    async def may_show(self, place: ChannelRef, turn: Turn) -> bool:
        verdict = await self._reconciler.check_turns(place, [turn.id], INSPECT_PATIENCE_SECONDS)
        if verdict and verdict.unchecked:
            return False
        return await self._store.turns.get(turn.id) is not None

    async def _checked_window(self, record: ReplyRecord, role: ResolvedPersona, to_show: bool) -> HistoryWindow | None:
        start = record.details["start"] if record.details else None  # A second attempt sees what the first saw.
        window = await read_window(self._store, role, record.trigger, start=start, end=record.turn)
        if not window:
            return None
        turns = [turn.id for turn in window.history.turns]
        verdicts = [await self._reconciler.check_window(record.place, turns, _patience(to_show))]
        if window.history.quoted:
            quoted = [window.history.quoted.id]
            verdicts.append(await self._reconciler.check_turns(record.place, quoted, _patience(to_show)))
        if not any(verdicts):
            return window

        withheld = {turn for verdict in verdicts if verdict for turn in _withheld(verdict, to_show)}
        if to_show and record.trigger in withheld:
            raise UserError("I cannot read this channel's history just now, to check what has been deleted from it.")
        window = await read_window(self._store, role, record.trigger, start=start, end=record.turn)
        if not window:
            return None
        # Deletions may have let older turns in, which nobody has checked.
        older = {turn.id for turn in window.history.turns if turn.id < min(turns)}
        return window.without(withheld | older)

    async def _with_checked_notes(self, scene: Scene, to_show: bool) -> Scene:
        """Checking a recalled turn can change or erase it, and the hooks then run again."""
        usable = {turn.id for turn in scene.history}
        tried = set(usable)
        for _ in range(RECALL_ROUNDS):
            noted = await self._hooks.with_notes(scene)
            untried = _recalled(noted) - tried
            verdict = await self._reconciler.check_turns(scene.place, untried, _patience(to_show))
            if not verdict:
                usable |= untried
                break
            tried |= untried
            usable_next_round = untried - _withheld(verdict, to_show)
            noted = _only_notes_from(noted, usable)
            usable |= usable_next_round
        return _only_notes_from(noted, usable)


def _patience(to_show: bool) -> float:
    return INSPECT_PATIENCE_SECONDS if to_show else REPLY_PATIENCE_SECONDS


def _withheld(verdict: Verdict, to_show: bool) -> set[int]:
    """Where the history cannot be read at all, a persona goes by what is stored, or it would remember nothing."""
    return set() if verdict.unreadable and not to_show else verdict.unchecked


def _recalled(scene: Scene) -> set[int]:
    return {note.source for note in scene.notes if note.source is not None}


def _only_notes_from(scene: Scene, turns: set[int]) -> Scene:
    return replace(scene, notes=[note for note in scene.notes if note.source is None or note.source in turns])
