"""The replies that are owed just now."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from greenroom.domain import ReplyRecord

Task = Literal["write", "retry", "continue", "show"]


@dataclass(eq=False)
class ReplyJob:
    """Whoever is handed one must pass it to `Chat.answer`."""

    owed: ReplyRecord
    task: Task = "write"
    speaker: str = ""  # the asker's name
    wait: float = 0  # seconds, for the rest of a burst
    paid: bool = False  # counted against the asker's rate limit, or not subject to it
    seen: bool = False  # some of the answer is showing, so a newer message no longer replaces this one
    ended: Literal["stopped", "cancelled"] | None = None
    writing: asyncio.Task[Any] | None = None
    since: float = field(default_factory=time.monotonic)

    def end(self, how: Literal["stopped", "cancelled"]) -> None:
        """A stopped reply keeps what it has written so far."""
        self.ended = how
        if self.writing:
            self.writing.cancel()


@dataclass
class Line:
    """A channel's replies go one after another, so that each sees the one before."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    asks: list[ReplyJob] = field(default_factory=list)


class ReplyQueue:
    def __init__(self) -> None:
        self.lines: dict[str, Line] = {}

    def __iter__(self) -> Iterator[ReplyJob]:
        return (ask for line in self.lines.values() for ask in line.asks)

    def __contains__(self, owed: ReplyRecord) -> bool:
        line = self.lines.get(owed.place.id)
        return bool(line and any(ask.owed.id == owed.id for ask in line.asks))

    def waiting_in(self, channel: str) -> list[ReplyJob]:
        return [ask for ask in self.lines[channel].asks if not ask.ended] if channel in self.lines else []

    def add(self, ask: ReplyJob) -> ReplyJob:
        """A burst gets one answer: the newest message takes over from the same person's unanswered ones."""
        for other in self.waiting_in(ask.owed.place.id):
            who, other_who = ((each.owed.asker, each.speaker, each.owed.persona, each.task) for each in (ask, other))
            if who == other_who and ask.task == "write" and not other.seen:
                ask.paid |= other.paid
                other.end("cancelled")
        self.lines.setdefault(ask.owed.place.id, Line()).asks.append(ask)
        return ask

    def remove(self, ask: ReplyJob) -> None:
        asks = self.lines[ask.owed.place.id].asks
        asks.remove(ask)
        if not asks:
            del self.lines[ask.owed.place.id]

    def cancel(self, which: Callable[[ReplyRecord], bool]) -> None:
        for ask in self:
            if which(ask.owed):
                ask.end("cancelled")
