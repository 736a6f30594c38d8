"""A Discord channel of any kind, and what the bot may do in it."""

from dataclasses import dataclass
from typing import Any

import aiohttp
import discord

from greenroom.domain import ChannelRef

API_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)
# Said with every message, since a developer's own client may allow pings.
NO_PINGS: dict[str, Any] = {"allowed_mentions": discord.AllowedMentions.none()}
UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
UNKNOWN_WEBHOOK = 10015
TOO_MANY_WEBHOOKS = 30007
THREAD_ARCHIVED = 50083


@dataclass(frozen=True)
class DiscordChannel:
    channel: Any  # discord.py has a class for each kind, with no common base for what is used here

    @classmethod
    async def find(cls, client: discord.Client, place: ChannelRef) -> "DiscordChannel":
        id = int(place.id)
        if place.server is None:
            return cls(client.get_partial_messageable(id))
        return cls(client.get_channel(id) or await client.fetch_channel(id))  # an archived thread is not cached

    @property
    def guild(self) -> discord.Guild | None:
        return getattr(self.channel, "guild", None)

    @property
    def thread(self) -> discord.Thread | None:
        return self.channel if isinstance(self.channel, discord.Thread) else None

    @property
    def host(self) -> Any:
        """The channel that owns the webhooks."""
        return self.thread.parent if self.thread else self.channel

    @property
    def place(self) -> ChannelRef:
        parent = str(self.thread.parent_id) if self.thread else None
        return ChannelRef(str(self.channel.id), str(self.guild.id) if self.guild else None, parent)

    @property
    def lineage(self) -> list[int]:
        """Its own id, its parent's and its category's."""
        ids = (self.channel.id, self.thread and self.thread.parent_id, getattr(self.host, "category_id", None))
        return [id for id in ids if id]

    @property
    def last_post(self) -> int | None:
        return getattr(self.channel, "last_message_id", None)

    @property
    def permissions(self) -> discord.Permissions:
        if not self.guild:
            return discord.Permissions(send_messages=True, read_message_history=True)
        if not (self.guild.me and self.host):
            return discord.Permissions.none()
        permissions: discord.Permissions = self.channel.permissions_for(self.guild.me)
        return permissions

    @property
    def may_send(self) -> bool:
        """Asked before a webhook is used too, which could otherwise speak where the bot was told not to."""
        if self.thread:
            return self.permissions.send_messages_in_threads and not self.thread.locked
        return self.permissions.send_messages


def is_ours(message: discord.Message, client: discord.Client) -> bool:
    """From the bot itself, or through one of its webhooks."""
    through_webhook = message.webhook_id is not None and message.application_id == client.application_id
    return through_webhook or message.author == client.user
