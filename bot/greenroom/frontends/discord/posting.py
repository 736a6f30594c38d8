"""Making Discord show one reply's text exactly once, whatever goes wrong on the way."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import discord
from discord.utils import escape_markdown

from greenroom.domain import Post
from greenroom.frontends.discord import errors
from greenroom.frontends.discord.calls import NO_PINGS
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.editing import PostEditor, Uneditable, in_thread
from greenroom.frontends.discord.notices import SMALL_TEXT
from greenroom.frontends.discord.proxies import ProxyTracker
from greenroom.frontends.discord.splitting import LIMIT, split
from greenroom.frontends.discord.strays import StrayFinder
from greenroom.frontends.discord.webhooks import Webhooks
from greenroom.personas.resolved import ResolvedPersona
from greenroom.replies.frontend import ReplyRequest

log = logging.getLogger(__name__)

HEADING_ROOM = 200  # This leaves room for an escaped name in front of the text.
RESEND_SECONDS = 1  # discord.py waits this long before it resends after a server error.
NONCE_LENGTH = 25


@dataclass
class PostingTools:
    """What the posters of one client share."""

    webhooks: Webhooks
    editor: PostEditor
    strays: StrayFinder
    proxies: ProxyTracker
    has_buttons: bool = False  # There are none until there are commands to handle them.


class Poster:
    """Keeps track of one reply's posts.

    A plain message carries a nonce, which makes a second send harmless. A webhook's has none, and discord.py resends
    after a server error. So after any send whose outcome is in doubt, the channel is read before anything else is sent.
    """

    def __init__(
        self, tools: PostingTools, channel: DiscordChannel, request: ReplyRequest, posts: Sequence[Post]
    ) -> None:
        self._tools = tools
        self._channel = channel
        self._request = request
        self.posts = list(posts)  # These show the text, in order.
        self._surplus: list[Post] = []
        self._may_have_strays = request.is_resumed
        self._webhook_failed = False
        self._addressee: str | None = None

    @property
    def has_leftovers(self) -> bool:
        return bool(self._surplus) or self._may_have_strays

    @property
    def has_buttons(self) -> bool:
        """A greeting has none."""
        record = self._request.record
        is_greeting = record.turn is not None and record.details is None
        return self._tools.has_buttons and not is_greeting

    async def show(self, role: ResolvedPersona, text: str, view: discord.ui.View) -> None:
        """Edits the posts that there are, and sends those that are lacking. The last one gets the buttons."""
        parts = split(text, LIMIT - HEADING_ROOM)
        index = 0
        while index < len(parts):
            if index == len(self.posts) and await self._adopt_strays():
                index = 0  # A stray may be older than a post that already shows an earlier part.
            buttons = view if self.has_buttons and index == len(parts) - 1 else None
            if index < len(self.posts):
                is_shown = await self._edit(role, parts[index], index, buttons)
            else:
                is_shown = await self._send(role, parts[index], index, buttons)
            if is_shown:
                index += 1
        self._retire_from(len(parts))

    async def delete_all_but(self, keep: Sequence[Post]) -> None:
        await self._adopt_strays()
        self._surplus += [post for post in self.posts if post not in keep]
        self.posts = list(keep)
        while self._surplus:
            await self._tools.editor.delete(self._channel, self._surplus[-1])
            self._surplus.pop()

    async def _adopt_strays(self) -> bool:
        """Returns whether there were any."""
        if not self._may_have_strays:
            return False
        found = await self._tools.strays.find(self._channel, self._request.record, has_buttons=self.has_buttons)
        self._may_have_strays = False
        strays = [post for post in found if post not in self.posts + self._surplus]
        self.posts = sorted(self.posts + strays, key=lambda post: int(post.id))
        return bool(strays)

    def _retire_from(self, index: int) -> None:
        self._surplus += self.posts[index:]
        del self.posts[index:]

    async def _edit(self, role: ResolvedPersona, part: str, index: int, view: discord.ui.View | None) -> bool:
        post = self.posts[index]
        content = self._headed(role, part, index, plain=not post.webhook)
        try:
            await self._tools.editor.edit(self._channel, post, content=content, view=view)
        except Uneditable:
            self._retire_from(index)
            return False
        return True

    async def _send(self, role: ResolvedPersona, part: str, index: int, view: discord.ui.View | None) -> bool:
        """Returns False if a webhook failed. The next try is then a plain message, unless a stray turns up."""
        self._channel.require_send()
        options: dict[str, Any] = {"suppress_embeds": True, **NO_PINGS}
        if view:
            options["view"] = view
        webhook = None if self._webhook_failed else await self._tools.webhooks.take(self._channel, role)
        if webhook:
            post = await self._send_through(webhook, role, self._headed(role, part, index, plain=False), options)
        else:
            post = await self._send_plain(self._headed(role, part, index, plain=True), index, options)
        if not post:
            self._webhook_failed = True
            return False
        self.posts.append(post)
        return True

    async def _send_through(
        self, webhook: discord.Webhook, role: ResolvedPersona, content: str, options: dict[str, Any]
    ) -> Post | None:
        avatar_url = None if role.picture else role.persona.avatar
        started_at = time.monotonic()
        try:
            sent = await webhook.send(
                content,
                username=role.persona.name,
                avatar_url=avatar_url or discord.utils.MISSING,
                wait=True,
                **options,
                **in_thread(self._channel),
            )
        except errors.API_ERRORS as error:
            if errors.code_of(error) in (errors.UNKNOWN_WEBHOOK, errors.INVALID_WEBHOOK_TOKEN):
                self._tools.webhooks.discard(self._channel, webhook)
            self._may_have_strays |= not errors.is_refusal(error)
            return None
        finally:
            self._may_have_strays |= time.monotonic() - started_at >= RESEND_SECONDS

        if sent.channel.id != self._channel.id:  # The webhook was moved, and the event that says so has not come yet.
            log.warning("The webhook of channel %s was moved, so its post is taken back.", self._channel.id)
            self._tools.webhooks.discard(self._channel, webhook)
            await webhook.delete_message(sent.id)
            return None
        return Post(str(sent.id), str(webhook.id))

    async def _send_plain(self, content: str, index: int, options: dict[str, Any]) -> Post:
        record = self._request.record
        if index == 0 and record.trigger:
            options = options | self._channel.reference_to(record.after)
        # Discord answers a repeated nonce with the first post, which is wrong only for a replacement.
        nonce = None if self._surplus else f"{record.id}.{index}.{int(record.asked_at * 1000) % 10**10}"[-NONCE_LENGTH:]
        try:
            sent = await self._channel.channel.send(content, nonce=nonce, **options)
        except errors.API_ERRORS as error:
            self._may_have_strays |= not errors.is_refusal(error)
            raise
        post = Post(str(sent.id))
        if sent.content.strip() != content.strip():  # The first post with this nonce was a draft.
            await self._tools.editor.edit(self._channel, post, content=content, view=options.get("view"))
        return post

    def _headed(self, role: ResolvedPersona, part: str, index: int, *, plain: bool) -> str:
        """A plain post needs the persona's name. A webhook cannot reply, so where need be it says whom it answers."""
        if index > 0:
            return part
        if plain:
            separator = "\n" if "\n" in part else " "
            return f"**{escape_markdown(role.persona.name)}:**{separator}{part}"
        if self._addressee is None:  # It is decided once, since the reply's own posts move the channel on.
            self._addressee = self._asker_if_moved_on()
        return f"{SMALL_TEXT}↪ {escape_markdown(self._addressee)}\n{part}" if self._addressee else part

    def _asker_if_moved_on(self) -> str:
        """The asker's name if other messages have come since the question, and otherwise nothing."""
        question = int(self._request.record.after or 0)
        name = self._request.speaker
        original = self._tools.proxies.find(self._channel.id, question)
        if name and original and original.reposts:
            question = original.reposts[-1].id
            name = original.reposts[-1].author.display_name
        return "" if self._channel.last_post == question else name
