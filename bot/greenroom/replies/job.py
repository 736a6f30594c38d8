"""A reply that is under way."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from greenroom.domain import ReplyRecord, ReplyState
from greenroom.replies.frontend import Display, Frontend, ReplyRequest


@dataclass(eq=False)
class ReplyJob:
    """One attempt to take a reply from its stored state to its end."""

    request: ReplyRequest
    frontend: Frontend
    seed: int | None = None
    is_continuation: bool = False
    rate_limit_charged: bool = True  # It has been counted against its asker's limit, or is not subject to one.
    started_at: float = field(default_factory=time.monotonic)

    state: ReplyState = field(init=False)
    display: Display = field(init=False)
    task: asyncio.Task[None] = field(init=False)
    writing: asyncio.Task[Any] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.state = self.record.state
        self.display = self.frontend.display(self.request)

    @property
    def record(self) -> ReplyRecord:
        """The record as it was when this attempt began."""
        return self.request.record

    @property
    def is_unwritten(self) -> bool:
        return self.state in (ReplyState.QUEUED, ReplyState.WRITING)

    @property
    def is_replaceable(self) -> bool:
        """Whether a newer message from the same person takes this reply over."""
        return bool(self.request.speaker) and self.is_unwritten and not self.display.visible

    def advance(self, state: ReplyState) -> None:
        if not self.state.may_become(state):
            raise RuntimeError(f"A reply cannot go from {self.state} to {state}.")
        self.state = state

    def cancel(self) -> None:
        """Has no effect once the text is written, since it may by then be on its way to the front end."""
        if self.is_unwritten:
            self.advance(ReplyState.CANCELLED)
        if self.writing:
            self.writing.cancel()

    def stop(self) -> None:
        """Ends the writing, and keeps what has been written so far."""
        if self.writing:
            self.writing.cancel()
        else:
            self.cancel()

    async def wait(self) -> None:
        await asyncio.wait([self.task])
