"""The ways to take part in a reply. A hook that fails is logged, and the bot goes on."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from greenroom.prompt.text import INVISIBLE
from greenroom.writing.candidates import Choice
from greenroom.writing.scene import Note, Scene

log = logging.getLogger(__name__)


@dataclass
class Hooks:
    # Each returns notes for the prompt. They go just before the newest message, within a fixed allowance.
    context: list[Callable[[Scene], Awaitable[str | Note | Sequence[str | Note] | None]]] = field(default_factory=list)
    # Each scores the candidates of `best_of`. The highest sum wins.
    rank: list[Callable[[Scene, Sequence[Choice]], Awaitable[Sequence[float]]]] = field(default_factory=list)
    # Each returns the text to use instead. The vetoes come after.
    rewrite: list[Callable[[Scene, str], Awaitable[str]]] = field(default_factory=list)
    # Each returns true to reject a text. One that raises rejects it too.
    veto: list[Callable[[Scene, str], Awaitable[bool]]] = field(default_factory=list)

    async def with_notes(self, scene: Scene) -> Scene:
        notes: list[Note] = []
        for hook in self.context:
            try:
                given = await hook(scene) or ()
                notes += map(_as_note, [given] if isinstance(given, str | Note) else given)
            except (Exception, SystemExit):
                log.exception("A context hook failed, so the reply goes without its notes.")
        return replace(scene, notes=notes)

    async def ranks(self, scene: Scene, choices: Sequence[Choice]) -> list[float]:
        totals = [0.0] * len(choices)
        for hook in self.rank:
            try:
                totals = [total + score for total, score in zip(totals, await hook(scene, choices), strict=True)]
            except (Exception, SystemExit):
                log.exception("A rank hook failed, so the reply is chosen without it.")
        return totals

    async def rewritten(self, scene: Scene, text: str) -> str:
        for hook in self.rewrite:
            try:
                text = INVISIBLE.sub("", await hook(scene, text)).strip()
            except (Exception, SystemExit):
                log.exception("A rewrite hook failed, so the reply goes without it.")
        return text

    async def objection(self, scene: Scene, text: str) -> str | None:
        """The name of the first hook that vetoes the text."""
        for hook in self.veto:
            name = getattr(hook, "__name__", type(hook).__name__).replace("_", " ")
            try:
                if await hook(scene, text):
                    return name
            except (Exception, SystemExit):
                log.exception("A veto hook failed, so the reply is withheld.")
                return f"{name} (failed)"
        return None


def _as_note(given: object) -> Note:
    return given if isinstance(given, Note) else Note(str(given))
