"""A persona's view of a channel: its stored history, joined to the pure functions of `prompt`."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.chat.types import Hooks, Scene
from greenroom.config.catalog import Role
from greenroom.prompt import window
from greenroom.prompt.transcript import Line, Tokens, Transcript
from greenroom.store.records import Turn
from greenroom.store.store import Store


@dataclass(frozen=True)
class View:
    scene: Scene
    start: int
    frame: window.Frame
    store: Store
    transcript: Transcript

    @classmethod
    async def ending_with(
        cls, newest: Turn, role: Role, store: Store, transcript: Transcript, hooks: Hooks
    ) -> "View | None":
        """None if that turn was reset away."""
        start, history = await store.history(newest, role.id, window.most_lines(transcript.vocabulary.window))
        frame = role.frame(transcript, with_notes=bool(hooks.context))
        return cls(Scene(role, history), start, frame, store, transcript) if history else None

    @property
    def lines(self) -> list[Line]:
        return [
            Line(turn.id, turn.speaker, turn.text, turn.persona == self.scene.role.id) for turn in self.scene.history
        ]

    async def prompt(self, notes: Sequence[str]) -> Tokens:
        prompt = window.build(self.transcript, self.frame, self.lines, self.start, notes)
        await self._start_at(prompt.start)
        return prompt.tokens

    async def foresee(self) -> list[Tokens]:
        prompts = window.foresee(self.transcript, self.frame, self.lines, self.start)
        await self._start_at(prompts[0].start)
        return [prompt.tokens for prompt in prompts]

    async def _start_at(self, start: int) -> None:
        if start != self.start:
            await self.store.move_window(self.scene.history[-1].channel, self.scene.role.id, start)
