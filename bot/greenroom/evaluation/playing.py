"""Playing scripted conversations to a bot."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from greenroom.domain import ChannelRef, Message
from greenroom.evaluation.probes import Conversation, Step
from greenroom.replies.service import ChatService
from greenroom.replies.updates import Reply


@dataclass(frozen=True)
class Exchange:
    persona: str
    step: Step
    reply: str  # empty if there was none
    cut_off: bool
    seconds: float
    heard: tuple[str, ...]  # what people had said by then
    said: tuple[str, ...]  # and the bot


class Bot(Protocol):
    async def begin(self, persona: str) -> None: ...

    async def hear(self, step: Step, seed: int) -> tuple[str, bool]:
        """The reply, if the step calls for one, and whether it stops in mid-sentence."""


async def play(bot: Bot, conversations: list[Conversation], seed: int, tick: Callable[[], None]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for conversation in conversations:
        await bot.begin(conversation.persona)
        heard: tuple[str, ...] = ()
        said: tuple[str, ...] = ()
        for step in conversation.steps:
            heard += (step.text,)
            start = time.perf_counter()
            reply, cut_off = await bot.hear(step, seed + 10 * len(exchanges))
            if step.kind:
                seconds = time.perf_counter() - start
                exchanges.append(Exchange(conversation.persona, step, reply, cut_off, seconds, heard, said))
                said += (reply,)
                tick()
    return exchanges


class Greenroom:
    """The chat service, as any front end uses it."""

    def __init__(self, chat: ChatService) -> None:
        self._chat, self._channels = chat, 0

    async def begin(self, persona: str) -> None:
        self._channels += 1
        self._place = ChannelRef(f"eval:{self._channels}")
        await self._chat.store.channels.configure(self._place, persona=persona, listening=True)

    async def hear(self, step: Step, seed: int) -> tuple[str, bool]:
        message = Message(self._place, step.speaker, step.speaker, step.text, addressed=bool(step.kind))
        if ask := await self._chat.hear(message):
            *_, last = [update async for update in self._chat.answer(ask, seed)]
            if isinstance(last, Reply) and last.completion:
                return last.turn.text, last.completion.candidate.finish_reason == "length" and last.turn.text[-1] == "…"
        return "", False
