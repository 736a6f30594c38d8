"""Changing and deleting posts that exist, each through whatever made it."""

import time
from typing import Any

import discord

from greenroom.domain import Post
from greenroom.frontends.discord import errors
from greenroom.frontends.discord.calls import NO_PINGS
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.webhooks import Webhooks
from greenroom.rate_limits import RateLimit

# Messages over an hour old take three edits in six seconds (error 30046), which no header shows.
OLD_SECONDS = 3600 - 60
OLD_EDITS = 3
OLD_EDIT_SECONDS = 6.5


class Uneditable(Exception):
    """The post is there, but its webhook is gone or its thread is archived."""


def is_old(post: Post) -> bool:
    return time.time() - discord.utils.snowflake_time(int(post.id)).timestamp() > OLD_SECONDS


def in_thread(channel: DiscordChannel) -> dict[str, Any]:
    """The options that point a webhook's call at a thread."""
    return {"thread": channel.thread} if channel.thread else {}


class PostEditor:
    """Edits and deletes the bot's posts."""

    def __init__(self, webhooks: Webhooks) -> None:
        self._webhooks = webhooks
        self._old_edits = RateLimit(OLD_EDITS, OLD_EDIT_SECONDS)

    async def edit(self, channel: DiscordChannel, post: Post, **changes: Any) -> None:
        if is_old(post):
            await self._old_edits.wait_and_take(channel.id)
        webhook = await self._webhook(channel, post)
        if post.webhook and not webhook:
            raise Uneditable
        try:
            if webhook:
                await webhook.edit_message(int(post.id), **changes, **in_thread(channel), **NO_PINGS)
            else:
                # A partial message sends no flags. A full one would bring the link previews back.
                await channel.channel.get_partial_message(int(post.id)).edit(**changes, **NO_PINGS)
        except discord.HTTPException as error:
            if webhook and error.code in (errors.UNKNOWN_WEBHOOK, errors.INVALID_WEBHOOK_TOKEN):
                self._webhooks.discard(channel, webhook)
                raise Uneditable from None
            if error.code == errors.THREAD_ARCHIVED:
                raise Uneditable from None
            raise

    async def delete(self, channel: DiscordChannel, post: Post) -> None:
        """A post that is gone already, or that the bot may not delete, is left at that."""
        try:
            webhook = await self._webhook(channel, post)
            if webhook:
                await webhook.delete_message(int(post.id), **in_thread(channel))
            elif not post.webhook or channel.permissions.manage_messages:
                await channel.channel.get_partial_message(int(post.id)).delete()
        except discord.HTTPException as error:
            if not errors.is_refusal(error):
                raise

    async def _webhook(self, channel: DiscordChannel, post: Post) -> discord.Webhook | None:
        return await self._webhooks.by_id(channel, int(post.webhook)) if post.webhook else None
