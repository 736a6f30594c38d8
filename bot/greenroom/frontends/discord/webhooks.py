"""The webhooks through which personas speak. Their tokens are asked of Discord, and never stored."""

import asyncio
import hashlib
import logging
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import discord
from cachetools import TTLCache

from greenroom.frontends.discord import errors
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.personas.resolved import ResolvedPersona
from greenroom.rate_limits import RateLimit

log = logging.getLogger(__name__)

NAME = "Greenroom"
MOST_PER_CHANNEL = 6  # Discord allows 15, and other bots need some too.
REFUSED_WORDS = ("clyde", "discord")
# All the webhooks of a channel share 30 posts a minute, which no header shows. A few are left for other bots.
# See https://github.com/discord/discord-api-docs/issues/1454.
POSTS_PER_MINUTE = 27
REFUSAL_SECONDS = 3600  # Discord bans an address that is refused too often, so a refusal is remembered this long.
SERVER_WIDE_REFUSALS = {
    errors.TOO_MANY_WEBHOOKS_IN_SERVER: "the server has as many webhooks as Discord allows",
    errors.TWO_FACTOR_REQUIRED: "the server requires two-factor authentication, which the bot's owner has not set up",
}


class Webhooks:
    """Finds, makes and budgets webhooks.

    A picture from a file can only be a webhook's own, so each such picture has a webhook, named after it.
    """

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._by_channel: dict[int, list[discord.Webhook]] = {}  # Each list has the least recently used first.
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._posts = RateLimit(POSTS_PER_MINUTE, seconds=60)
        self._refused: TTLCache[int, bool] = TTLCache(100_000, REFUSAL_SECONDS)  # These are channels and servers.
        self._own_changes: TTLCache[int, bool] = TTLCache(100_000, 10)
        self._changes = 0
        self.connected = True

    def usable(self, channel: DiscordChannel) -> bool:
        """A webhook has no nonce, so without the history to check, a send that was retried could not be undone."""
        permissions = channel.permissions
        return permissions.manage_webhooks and permissions.read_message_history

    async def take(self, channel: DiscordChannel, role: ResolvedPersona) -> discord.Webhook | None:
        """The webhook for one post by this persona, or None if the bot should post as itself."""
        if not self.usable(channel) or any(word in role.persona.name.casefold() for word in REFUSED_WORDS):
            return None
        try:
            async with self._locks[channel.host_id]:
                webhook = await self._find_or_make(channel, role.picture)
        except errors.API_ERRORS as error:
            self._note_failure(channel, error)
            return None
        return webhook if webhook and self._posts.take(channel.host_id) else None

    async def by_id(self, channel: DiscordChannel, id: int) -> discord.Webhook | None:
        if channel.host_id not in self._by_channel and not self.usable(channel):
            return None
        async with self._locks[channel.host_id]:
            return discord.utils.get(await self._list(channel), id=id)

    def count_foreign_post(self, channel: DiscordChannel) -> None:
        self._posts.count(channel.host_id)

    def discard(self, channel: DiscordChannel, webhook: discord.Webhook) -> None:
        """Forgets a webhook that was deleted or moved. Discord restricts a bot that keeps calling a deleted one."""
        ours = self._by_channel.get(channel.host_id, [])
        if webhook in ours:
            ours.remove(webhook)

    def changed(self, channel: discord.abc.GuildChannel) -> None:
        """The event names one channel and no webhook. One of ours may have been moved from any other in the server."""
        if self._own_changes.pop(channel.id, False):
            return
        self._changes += 1
        self._refused.pop(channel.id, None)
        for other in channel.guild.channels:
            self._by_channel.pop(other.id, None)

    def forget_all(self) -> None:
        self._changes += 1
        self._by_channel.clear()

    async def _find_or_make(self, channel: DiscordChannel, picture: Path | None) -> discord.Webhook | None:
        is_refused = channel.host_id in self._refused or channel.host.guild.id in self._refused
        if is_refused and channel.host_id not in self._by_channel:
            return None
        if not (self.connected and self._client.intents.webhooks):  # No event would tell of a webhook being moved.
            self._by_channel.pop(channel.host_id, None)
        name = _name_for(picture, picture.stat().st_mtime_ns) if picture else NAME
        ours = await self._list(channel)
        webhook = discord.utils.get(ours, name=name)
        if not webhook and is_refused:
            return None
        webhook = webhook or await self._make(channel, ours, name, picture)
        ours[:] = [*(other for other in ours if other != webhook), webhook]
        return webhook

    async def _list(self, channel: DiscordChannel) -> list[discord.Webhook]:
        if channel.host_id in self._by_channel:
            return self._by_channel[channel.host_id]
        changes = self._changes
        ours = [webhook for webhook in await channel.host.webhooks() if self._is_ours(webhook)]
        if changes == self._changes:  # Otherwise the list may be out of date already.
            self._by_channel[channel.host_id] = ours
        return ours

    def _is_ours(self, webhook: discord.Webhook) -> bool:
        return bool(webhook.token) and webhook.user == self._client.user and (webhook.name or "").startswith(NAME)

    async def _make(
        self, channel: DiscordChannel, ours: list[discord.Webhook], name: str, picture: Path | None
    ) -> discord.Webhook:
        avatar = await asyncio.to_thread(picture.read_bytes) if picture else None
        self._own_changes[channel.host_id] = True
        if len(ours) < MOST_PER_CHANNEL:
            try:
                created: discord.Webhook = await channel.host.create_webhook(name=name, avatar=avatar)
                return created
            except discord.HTTPException as error:
                is_full = error.code in (errors.TOO_MANY_WEBHOOKS_IN_CHANNEL, errors.TOO_MANY_WEBHOOKS_IN_SERVER)
                if not (is_full and ours):
                    raise
        return await ours[0].edit(name=name, avatar=avatar)  # Posts keep the picture that they were sent with.

    def _note_failure(self, channel: DiscordChannel, error: Exception) -> None:
        self._own_changes.pop(channel.host_id, None)
        code = errors.code_of(error)
        reason = str(error)
        if code in SERVER_WIDE_REFUSALS:
            self._refused[channel.host.guild.id] = True
            reason = SERVER_WIDE_REFUSALS[code]
        elif errors.is_refusal(error) and code != errors.UNKNOWN_WEBHOOK:
            self._refused[channel.host_id] = True
        else:  # The list is wrong, or the request may have changed it.
            self._by_channel.pop(channel.host_id, None)
        log.warning("No webhook in channel %s, so personas speak as the bot: %s", channel.host_id, reason)


@lru_cache(maxsize=1024)
def _name_for(picture: Path, _modified: int) -> str:
    return f"{NAME} {hashlib.sha256(picture.read_bytes()).hexdigest()[:8]}"
