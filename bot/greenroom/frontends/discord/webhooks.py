"""The webhooks through which personas speak. Their tokens are asked of Discord, and never stored."""

import asyncio
import hashlib
import logging
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import discord

from greenroom.frontends.discord.channels import API_ERRORS, TOO_MANY_WEBHOOKS, DiscordChannel
from greenroom.personas.resolved import ResolvedPersona

log = logging.getLogger(__name__)

NAME = "Greenroom"
MOST_PER_CHANNEL = 6  # of Discord's 15, which other bots need too
REFUSED_WORDS = ("clyde", "discord")


class Webhooks:
    """A picture from a file can only be a webhook's own, so each such picture has a webhook, named after it."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._ours: dict[int, list[discord.Webhook]] = {}  # by channel, least recently used first
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._full: set[int] = set()

    def usable(self, room: DiscordChannel) -> bool:
        """A webhook has no nonce, so without the history to check, a send that was retried could not be undone."""
        permissions = room.permissions
        return permissions.manage_webhooks and permissions.read_message_history and room.host.id not in self._full

    async def for_role(self, room: DiscordChannel, role: ResolvedPersona) -> discord.Webhook | None:
        if not self.usable(room) or any(word in role.persona.name.casefold() for word in REFUSED_WORDS):
            return None
        try:
            name = _name_for(role.picture, role.picture.stat().st_mtime_ns) if role.picture else NAME
            async with self._locks[room.host.id]:
                ours = await self._list(room)
                webhook = discord.utils.get(ours, name=name) or await self._make(room, ours, name, role.picture)
                ours[:] = [*(other for other in ours if other != webhook), webhook]
                return webhook
        except API_ERRORS as error:
            if getattr(error, "code", 0) == TOO_MANY_WEBHOOKS:
                self._full.add(room.host.id)
            log.warning("No webhook in channel %s, so personas speak as the bot: %s", room.host.id, error)
            return None

    async def by_id(self, room: DiscordChannel, id: int) -> discord.Webhook | None:
        if room.host.id not in self._ours and not self.usable(room):
            return None
        async with self._locks[room.host.id]:
            return discord.utils.get(await self._list(room), id=id)

    def discard(self, room: DiscordChannel, webhook: discord.Webhook) -> None:
        """Discord restricts a bot that keeps calling a deleted webhook."""
        if webhook in (ours := self._ours.get(room.host.id, [])):
            ours.remove(webhook)

    def changed(self, channel: int) -> None:
        self._full.discard(channel)

    async def _list(self, room: DiscordChannel) -> list[discord.Webhook]:
        if room.host.id not in self._ours:
            hooks = await room.host.webhooks()
            self._ours[room.host.id] = [
                hook
                for hook in hooks
                if hook.token and hook.user == self._client.user and (hook.name or "").startswith(NAME)
            ]
        return self._ours[room.host.id]

    async def _make(
        self, room: DiscordChannel, ours: list[discord.Webhook], name: str, picture: Path | None
    ) -> discord.Webhook:
        avatar = await asyncio.to_thread(picture.read_bytes) if picture else None
        if len(ours) < MOST_PER_CHANNEL:
            try:
                created: discord.Webhook = await room.host.create_webhook(name=name, avatar=avatar)
                return created
            except discord.HTTPException as error:
                if error.code != TOO_MANY_WEBHOOKS or not ours:
                    raise
        try:
            return await ours[0].edit(name=name, avatar=avatar)  # posts keep the picture that they were sent with
        except discord.NotFound:
            del ours[0]
            raise


@lru_cache(maxsize=1024)
def _name_for(picture: Path, _modified: int) -> str:
    return f"{NAME} {hashlib.sha256(picture.read_bytes()).hexdigest()[:8]}"
