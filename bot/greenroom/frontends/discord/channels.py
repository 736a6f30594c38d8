"""A Discord channel of any kind, and what the bot may do in it."""

from dataclasses import dataclass
from typing import Any

import discord

from greenroom.domain import ChannelRef
from greenroom.frontends.discord.errors import as_frontend_errors
from greenroom.replies.frontend import FrontendError, PermanentError


@dataclass(frozen=True)
class DiscordChannel:
    """Wraps a text channel, thread, voice channel's text or direct message."""

    channel: Any  # discord.py has a class for each kind, with no common base for what is used here.

    @classmethod
    async def find(cls, client: discord.Client, place: ChannelRef) -> "DiscordChannel":
        """Raises FrontendError if the channel cannot be had."""
        id = int(place.id)
        if place.server is None:
            return cls(client.get_partial_messageable(id))
        guild = client.get_guild(int(place.server))
        if not guild and client.is_ready():
            raise PermanentError("the bot is no longer in its server.")
        if not guild or guild.unavailable:
            raise FrontendError("its server is not available.")
        with as_frontend_errors():  # An archived thread is not cached.
            return cls(guild.get_channel_or_thread(id) or await client.fetch_channel(id))

    @property
    def id(self) -> int:
        return int(self.channel.id)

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
    def host_id(self) -> int:
        return self.thread.parent_id if self.thread else self.id

    @property
    def place(self) -> ChannelRef:
        return ChannelRef(
            id=str(self.id),
            server=str(self.guild.id) if self.guild else None,
            parent=str(self.thread.parent_id) if self.thread else None,
        )

    @property
    def lineage(self) -> tuple[int, ...]:
        """Its own id, its parent's and its category's."""
        ids = (self.id, self.host_id, getattr(self.host, "category_id", None))
        return tuple(id for id in ids if id)

    @property
    def last_post(self) -> int | None:
        return getattr(self.channel, "last_message_id", None)

    @property
    def permissions(self) -> discord.Permissions:
        if not self.guild:
            return discord.Permissions(send_messages=True, read_message_history=True)
        if not (self.guild.me and self.host) or self._lacks_connect:
            return discord.Permissions.none()
        permissions: discord.Permissions = self.channel.permissions_for(self.guild.me)
        return permissions

    @property
    def may_send(self) -> bool:
        """This is asked before a webhook is used too, which could otherwise speak where the bot was told not to."""
        if self.thread:
            return self.permissions.send_messages_in_threads and not self.thread.locked
        return self.permissions.send_messages

    @property
    def may_read_history(self) -> bool:
        return self.permissions.read_message_history

    def require_send(self) -> None:
        if self._lacks_connect:
            raise PermanentError("it is a voice channel, and the bot lacks Connect.")
        if not self.may_send:
            raise PermanentError("it is locked, or the bot lacks Send Messages.")

    def reference_to(self, post: str | None) -> dict[str, Any]:
        """The options that make a message a reply to that post, where the bot may send one."""
        if not (post and self.guild and self.may_read_history):
            return {}
        reference = discord.MessageReference(message_id=int(post), channel_id=self.id, fail_if_not_exists=False)
        return {"reference": reference}

    @property
    def _lacks_connect(self) -> bool:
        """Discord closes a voice channel's text to whoever may not connect, though the text permissions still show."""
        if not isinstance(self.channel, discord.VoiceChannel | discord.StageChannel):
            return False
        return not self.channel.permissions_for(self.channel.guild.me).connect


def is_ours(message: discord.Message, client: discord.Client) -> bool:
    """Whether it is from the bot itself, or came through one of its webhooks."""
    through_webhook = message.webhook_id is not None and message.application_id == client.application_id
    return through_webhook or message.author == client.user
