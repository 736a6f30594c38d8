"""Making Discord show one reply's text exactly once, whatever goes wrong on the way."""

import re
import time
from contextlib import suppress
from typing import Any

import discord
from discord.utils import escape_markdown

from greenroom.domain import Post
from greenroom.frontends.discord.channels import (
    API_ERRORS,
    NO_PINGS,
    THREAD_ARCHIVED,
    UNKNOWN_MESSAGE,
    UNKNOWN_WEBHOOK,
    DiscordChannel,
    is_ours,
)
from greenroom.frontends.discord.message_text import CONVERSATION
from greenroom.frontends.discord.splitting import LIMIT, split
from greenroom.frontends.discord.webhooks import Webhooks
from greenroom.personas.resolved import ResolvedPersona
from greenroom.replies.queue import ReplyJob
from greenroom.store.store import Store

NOTICE_MARK = "-# "
HEADING_ROOM = 200  # for a name in front of the text, escaped
HEADING = re.compile(r"\*\*.+:\*\*\s")
LONG_PART = 600  # characters; a shorter post is not the first part of a split reply
RESEND_SECONDS = 1  # discord.py waits this long before it resends after a server error


class Uneditable(Exception):
    """The post is there, but its webhook is gone or its thread is archived."""


class Editor:
    """Changes posts that exist, each through whatever made it."""

    def __init__(self, room: DiscordChannel, webhooks: Webhooks) -> None:
        self.room, self.webhooks = room, webhooks
        self.in_thread: dict[str, Any] = {"thread": room.thread} if room.thread else {}

    async def edit(self, post: Post, **changes: Any) -> None:
        webhook = await self._webhook(post)
        try:
            if webhook:
                await webhook.edit_message(int(post.id), **changes, **self.in_thread, **NO_PINGS)
            elif post.webhook:
                raise Uneditable
            else:
                await self.room.channel.get_partial_message(int(post.id)).edit(**changes, **NO_PINGS)
        except discord.HTTPException as error:
            if webhook and error.code == UNKNOWN_WEBHOOK:
                self.webhooks.discard(self.room, webhook)
            if error.code in (UNKNOWN_WEBHOOK, THREAD_ARCHIVED):
                raise Uneditable from None
            raise

    async def delete(self, post: Post) -> None:
        with suppress(*API_ERRORS):
            if webhook := await self._webhook(post):
                await webhook.delete_message(int(post.id), **self.in_thread)
            elif not post.webhook or self.room.permissions.manage_messages:
                await self.room.channel.get_partial_message(int(post.id)).delete()

    async def _webhook(self, post: Post) -> discord.Webhook | None:
        return await self.webhooks.by_id(self.room, int(post.webhook)) if post.webhook else None


class Poster(Editor):
    def __init__(
        self, client: discord.Client, store: Store, room: DiscordChannel, webhooks: Webhooks, ask: ReplyJob
    ) -> None:
        super().__init__(room, webhooks)
        self._client, self._store, self._ask = client, store, ask
        self.posts: list[Post] = []
        self.spare: list[Post] = []  # to delete, once the store no longer lists them
        self._for_whom: str | None = None
        self.has_buttons = True

    async def show(self, role: ResolvedPersona, text: str, view: discord.ui.View | None) -> None:
        """Edits the posts that there are, and sends those that are lacking. The last one gets the buttons."""
        parts = split(text, LIMIT - HEADING_ROOM)
        for index, part in enumerate(parts):
            buttons = view if index == len(parts) - 1 and self.has_buttons else None
            if index < len(self.posts):
                try:
                    content = self._headed(role, part, index, plain=not self.posts[index].webhook)
                    await self.edit(self.posts[index], content=content, view=buttons)
                    continue
                except Uneditable:
                    self._give_up(index)
            self.posts.append(await self._send(role, part, index, buttons))
        self._give_up(len(parts))

    async def adopt_strays(self) -> None:
        """Takes over what an earlier attempt posted but did not live to record."""
        self.posts += await self._strays(None)

    async def withdraw(self) -> None:
        self._give_up(0)
        await self.delete_spare()

    async def delete_spare(self) -> None:
        while self.spare:
            await self.delete(self.spare.pop())

    def _give_up(self, index: int) -> None:
        self.spare += self.posts[index:]
        del self.posts[index:]

    async def _send(self, role: ResolvedPersona, part: str, index: int, view: discord.ui.View | None) -> Post:
        options: dict[str, Any] = {"suppress_embeds": True} | NO_PINGS | ({"view": view} if view else {})
        if webhook := await self.webhooks.for_role(self.room, role):
            began, url = time.monotonic(), None if role.picture else role.persona.avatar
            try:
                sent = await webhook.send(
                    self._headed(role, part, index, plain=False),
                    username=role.persona.name,
                    avatar_url=url or discord.utils.MISSING,
                    wait=True,
                    **options,
                    **self.in_thread,
                )
            except API_ERRORS as error:
                if getattr(error, "code", 0) == UNKNOWN_WEBHOOK:
                    self.webhooks.discard(self.room, webhook)
                refused = getattr(error, "status", 500) < 500 and time.monotonic() - began < RESEND_SECONDS
                if not refused and (strays := await self._strays(role.persona.name)):
                    self.spare += strays[1:]
                    return strays[0]
            else:
                post = Post(str(sent.id), str(webhook.id))
                if time.monotonic() - began >= RESEND_SECONDS:  # it may have been sent twice
                    with suppress(*API_ERRORS):
                        self.spare += [stray for stray in await self._strays(role.persona.name) if stray != post]
                return post
        return await self._send_plain(self._headed(role, part, index, plain=True), index, options)

    async def _send_plain(self, content: str, index: int, options: dict[str, Any]) -> Post:
        owed = self._ask.owed
        if not index and owed.trigger:
            options |= as_reply(self.room, owed.after)
        # Discord answers a repeated nonce with the first post, which is wrong only for a replacement.
        nonce = None if self.spare else f"{owed.id}.{index}.{int(owed.asked_at) % 10**8}"[-25:]
        try:
            sent = await self.room.channel.send(content, nonce=nonce, **options)
        except discord.NotFound as error:
            if error.code != UNKNOWN_MESSAGE or self._ask.task == "write":
                raise
            sent = await self.room.channel.send(content, **options)  # the nonce was that of a part since deleted
        if sent.content.strip() != content.strip():  # the first post was a draft
            await sent.edit(content=content, view=options.get("view"), **NO_PINGS)
        return Post(str(sent.id))

    def _headed(self, role: ResolvedPersona, part: str, index: int, *, plain: bool) -> str:
        """A plain post needs the persona's name. A webhook cannot reply, so where need be it says whom it answers."""
        if index:
            return part
        if plain:
            return f"**{escape_markdown(role.persona.name)}:**{chr(10) if chr(10) in part else ' '}{part}"
        if self._for_whom is None:
            moved_on = self._ask.task == "write" and str(self.room.last_post) != self._ask.owed.after
            self._for_whom = self._ask.speaker if moved_on else ""
        return f"{NOTICE_MARK}↪ {escape_markdown(self._for_whom)}\n{part}" if self._for_whom else part

    async def _strays(self, name: str | None) -> list[Post]:
        """A channel's replies go one at a time, so an unrecorded post of ours since the question is this one's."""
        after = self._ask.owed.after
        if not (after and self.room.permissions.read_message_history):
            return []
        history = self.room.channel.history(limit=500, after=discord.Object(int(after)), oldest_first=True)
        ours: list[discord.Message] = []
        async for message in history:
            if await self._could_be_ours(message, name, ours[-1] if ours else None):
                ours.append(message)
        unknown = await self._store.turns.unknown_posts(str(message.id) for message in ours)
        posts = (Post(str(message.id), str(message.webhook_id) if message.webhook_id else None) for message in ours)
        return [post for post in posts if post.id in unknown and post not in self.posts + self.spare]

    async def _could_be_ours(self, message: discord.Message, name: str | None, last: discord.Message | None) -> bool:
        """An extension, or the program that we are attached to, posts as the same bot. Its posts are not ours."""
        if message.type not in CONVERSATION or not is_ours(message, self._client):
            return False
        if message.webhook_id:
            return name in (None, message.author.name) and bool(
                await self.webhooks.by_id(self.room, message.webhook_id)
            )
        return bool(HEADING.match(message.content) or (last and not last.webhook_id and len(last.content) > LONG_PART))


def as_reply(room: DiscordChannel, post: str | None) -> dict[str, Any]:
    if not (post and room.guild and room.permissions.read_message_history):
        return {}
    reference = discord.MessageReference(message_id=int(post), channel_id=room.channel.id, fail_if_not_exists=False)
    return {"reference": reference}
