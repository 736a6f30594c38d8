"""Playing scripted conversations to a bot."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom.api import Greenroom, NoReply
from greenroom.evaluation.scripts import Conversation, Step


@dataclass(frozen=True)
class Exchange:
    """A message that was addressed to the bot, and what came of it."""

    conversation: Conversation
    step: Step
    reply: str  # empty if there was none
    seconds: float


class Bot(Protocol):
    """What can be evaluated."""

    async def begin(self, persona: str) -> None: ...

    async def hear(self, step: Step, seed: int) -> str:
        """The reply, if the step calls for one."""


async def play(bot: Bot, conversations: Sequence[Conversation], seed: int, tick: Callable[[], None]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for conversation in conversations:
        await bot.begin(conversation.persona)
        for step in conversation.steps:
            start = time.perf_counter()
            reply = await bot.hear(step, seed + 10 * len(exchanges))
            if step.kind:
                exchanges.append(Exchange(conversation, step, reply, time.perf_counter() - start))
                tick()
    return exchanges


class GreenroomBot:
    """Greenroom itself, through its public API. Each conversation has a new channel."""

    def __init__(self, room: Greenroom) -> None:
        self._room = room
        self._channels = 0
        self._persona = ""

    async def begin(self, persona: str) -> None:
        self._channels += 1
        self._persona = persona

    async def hear(self, step: Step, seed: int) -> str:
        channel = f"eval-{self._channels}"
        if not step.kind:
            await self._room.record(channel, step.text, speaker=step.speaker)
            return ""
        try:
            return await self._room.ask(channel, step.text, speaker=step.speaker, persona=self._persona, seed=seed)
        except NoReply:
            return ""
