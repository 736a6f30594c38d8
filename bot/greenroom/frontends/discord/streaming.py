"""Showing a slow reply while it is written."""

import asyncio
from collections.abc import Awaitable, Callable

from greenroom.errors import StoreError
from greenroom.frontends.discord.errors import API_ERRORS
from greenroom.replies.frontend import FrontendError
from greenroom.tasks import start_task
from greenroom.writing.scene import Draft

PATIENCE_SECONDS = 1.0  # A reply that is ready by then is one message.
EDIT_SECONDS = 1.3  # With the first post and the last edit, this stays within five calls in five seconds.


class DraftStream:
    """Paces a reply's drafts. Those that arrive between two edits are merged, so that only the newest is shown."""

    def __init__(self, show: Callable[[Draft], Awaitable[None]], *, delay: float) -> None:
        self._show = show
        self._loop = asyncio.get_running_loop()
        self._due = self._loop.time() + delay + PATIENCE_SECONDS
        self._draft: Draft | None = None
        self._showing = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        self._has_ended = False

    def offer(self, draft: Draft) -> None:
        if self._has_ended:
            return
        self._draft = draft
        if not self._task:  # A reply that only waited in a queue may well be done in a moment.
            self._due = max(self._due, self._loop.time() + PATIENCE_SECONDS / 4)
        if not self._task or self._task.done():
            self._task = start_task(self._show_drafts(), "Streaming a reply")

    async def finish(self) -> None:
        """Lets a call that is under way end, since cancelling it would leave a post that nobody knows of."""
        async with self._showing:
            self.abort()

    def abort(self) -> None:
        self._has_ended = True
        if self._task:
            self._task.cancel()

    async def _show_drafts(self) -> None:
        while self._draft and not self._has_ended:
            await asyncio.sleep(self._due - self._loop.time())
            async with self._showing:
                draft = self._draft
                self._draft = None
                try:
                    await self._show(draft)
                except (*API_ERRORS, FrontendError, StoreError):
                    self._has_ended = True  # Publishing the final text will meet the same fault, or get past it.
            self._due = self._loop.time() + EDIT_SECONDS
