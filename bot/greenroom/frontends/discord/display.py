"""Showing one reply in Discord: the typing sign, its drafts, its final text and its buttons."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import discord

from greenroom.domain import Post
from greenroom.frontends.discord.buttons import buttons
from greenroom.frontends.discord.calls import to_its_end
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.editing import Uneditable, is_old
from greenroom.frontends.discord.errors import API_ERRORS, as_frontend_errors
from greenroom.frontends.discord.notices import Notifier
from greenroom.frontends.discord.posting import Poster, PostingTools
from greenroom.frontends.discord.streaming import DraftStream
from greenroom.rate_limits import RateLimit
from greenroom.replies.frontend import Display, PermanentError, Publication, Reply, ReplyRequest
from greenroom.replies.notices import Notice
from greenroom.tasks import start_task
from greenroom.writing.scene import Draft

TYPING_SECONDS = 8  # The sign lasts for 10.
TYPING_PER_SECOND = 10  # The signs keep to this part of Discord's global 50, so that they never hold up a reply.
# A webhook's post does not clear the sign, which would then linger after a quick reply.
TYPING_DELAY_FOR_WEBHOOKS = 0.3


class DiscordDisplay(Display):
    """The service's handle on one reply in one Discord channel."""

    def __init__(
        self,
        request: ReplyRequest,
        *,
        client: discord.Client,
        tools: PostingTools,
        notifier: Notifier,
        typing_limit: RateLimit,
    ) -> None:
        self._request = request
        self._client = client
        self._tools = tools
        self._notifier = notifier
        self._typing_limit = typing_limit
        self._stream = DraftStream(self._show_draft, delay=request.delay)
        self._channel: DiscordChannel | None = None
        self._poster: Poster | None = None
        self._typing: asyncio.Task[None] | None = None

    async def open(self, posts: Sequence[Post]) -> None:
        channel = await DiscordChannel.find(self._client, self._request.record.place)
        self._channel = channel
        self._poster = Poster(self._tools, channel, self._request, posts)
        channel.require_send()
        if any(map(is_old, posts)):  # An old post takes too few edits to stream into.
            self._stream.abort()
        if self._request.is_redo or not self._request.record.turn:
            self._typing = start_task(self._keep_typing(channel), "The typing sign")

    def draft(self, draft: Draft) -> None:
        self._stream.offer(draft)

    async def publish(self, reply: Reply) -> Publication:
        assert self._poster
        await self._stop_streaming()
        self.visible = True
        view = buttons({"retry": "Retry", "continue": "Continue"}, self._request.record.id)
        with as_frontend_errors():
            await self._poster.show(reply.role, reply.turn.text, view)
        return Publication(list(self._poster.posts), has_leftovers=self._poster.has_leftovers)

    async def withdraw(self, keep: Sequence[Post]) -> None:
        await self._stop_streaming()
        if self._poster:
            with suppress(PermanentError), as_frontend_errors():
                await self._poster.delete_all_but(keep)

    async def notice(self, notice: Notice) -> None:
        record = self._request.record
        if self._channel:
            await self._notifier.send(self._channel, notice, about=record.after if record.trigger else None)

    async def close(self, previous: Sequence[Post]) -> None:
        """Only the newest reply keeps its buttons."""
        self._stop_typing()
        self._stream.abort()
        if previous and self._channel and self._poster and self._poster.has_buttons:
            with suppress(Uneditable, *API_ERRORS):
                await self._tools.editor.edit(self._channel, previous[-1], view=None)

    async def _show_draft(self, draft: Draft) -> None:
        assert self._poster
        self.visible = True
        self._stop_typing()
        await self._poster.show(draft.role, f"{draft.text} …", buttons({"stop": "Stop"}, self._request.record.id))

    async def _stop_streaming(self) -> None:
        self._stop_typing()
        await self._stream.finish()

    def _stop_typing(self) -> None:
        if self._typing:
            self._typing.cancel()

    async def _keep_typing(self, channel: DiscordChannel) -> None:
        """This runs beside the reply rather than before it, so that it neither delays nor stops one."""

        async def show_sign() -> None:
            await channel.channel.typing()

        webhook_delay = TYPING_DELAY_FOR_WEBHOOKS if self._tools.webhooks.usable(channel) else 0
        await asyncio.sleep(self._request.delay + webhook_delay)
        with suppress(*API_ERRORS):
            while True:
                if self._typing_limit.take():
                    await to_its_end(show_sign())
                await asyncio.sleep(TYPING_SECONDS)
