"""Showing a slow reply while it is written."""

import asyncio
from contextlib import suppress

from greenroom.frontends.discord.buttons import buttons
from greenroom.frontends.discord.calls import Allowance, to_its_end
from greenroom.frontends.discord.channels import API_ERRORS, DiscordChannel
from greenroom.frontends.discord.posting import Poster
from greenroom.replies.queue import ReplyJob
from greenroom.store.queue import StoreError
from greenroom.writing.scene import Draft

PATIENCE_SECONDS = 1.0  # a reply that is ready by then is one message
EDIT_SECONDS = 1.3  # with the first post and the last edit, this stays within five calls in five seconds
TYPING_SECONDS = 8  # the sign lasts for 10
# A webhook's post does not clear the sign, which would then linger after a quick reply.
TYPING_DELAY_FOR_WEBHOOKS = 0.3


class Stream:
    """Drafts that arrive between two edits are merged: only the newest is shown."""

    def __init__(self, poster: Poster, ask: ReplyJob, typing: Allowance) -> None:
        self._poster, self._ask, self._allowance = poster, ask, typing
        self._due = ask.since + ask.wait + PATIENCE_SECONDS
        self._draft: Draft | None = None
        self._editing = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        delay = TYPING_DELAY_FOR_WEBHOOKS if poster.webhooks.usable(poster.room) else 0
        self._typing = asyncio.create_task(self._keep_typing(poster.room, ask.wait + delay))
        self.failure: Exception | None = None

    def offer(self, draft: Draft) -> None:
        self._draft = draft
        if not self._task:  # a reply that only waited in a queue may well be done in a moment
            self._due = max(self._due, asyncio.get_running_loop().time() + PATIENCE_SECONDS / 4)
        if not self.failure and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._show_drafts())

    async def finish(self) -> None:
        """Lets a call that is under way end, since cancelling it would leave a post that nobody knows of."""
        self._typing.cancel()
        async with self._editing:
            self.abort()

    def abort(self) -> None:
        self._typing.cancel()
        if self._task:
            self._task.cancel()

    async def _show_drafts(self) -> None:
        loop = asyncio.get_running_loop()
        while self._draft and not self.failure:
            await asyncio.sleep(self._due - loop.time())
            async with self._editing:
                draft, self._draft, self._ask.seen = self._draft, None, True
                self._typing.cancel()
                try:
                    await self._poster.show(draft.role, f"{draft.text} …", buttons({"stop": "Stop"}, self._ask.owed.id))
                except (*API_ERRORS, StoreError) as error:
                    self.failure = error
            self._due = loop.time() + EDIT_SECONDS

    async def _keep_typing(self, room: DiscordChannel, delay: float) -> None:
        """Runs beside the reply rather than before it, so that it neither delays nor stops one."""
        await asyncio.sleep(delay)
        with suppress(*API_ERRORS):
            while not self._ask.ended and self._ask.task != "show":
                if self._allowance.take():
                    await to_its_end(_show_typing(room))
                await asyncio.sleep(TYPING_SECONDS)


async def _show_typing(room: DiscordChannel) -> None:
    await room.channel.typing()
