"""The one place that decides whether a text may be stored and answered.

Messages, quotes, edits, commands and catching up all ask here.
"""

import time
from dataclasses import replace
from enum import Enum

from greenroom.domain import DAY, ChannelRef, Identity, Message, Standing
from greenroom.errors import UserError
from greenroom.personas.catalog import Catalog


class Refusal(Enum):
    """Why the gate said no, in the words that a command answers with."""

    NOT_ALLOWED = "The bot's owner has not opened it to you here."
    CHANNEL_OFF = "I am switched off in this channel. /channel mode changes that."
    OPTED_OUT = "You have opted out, so I neither keep nor answer your messages. /privacy opts back in."
    NOT_LISTENING = "I have not been addressed in this channel."
    TOO_OLD = "That is from before I was told to forget, or older than I may keep."


class Refused(UserError):
    """The gate turned a message or a command away."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.value)
        self.refusal = refusal


class Gate:
    """Applies the owner's lists, a channel's mode and a person's choices. It only reads, so any thread may ask."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def refusal(self, message: Message, standing: Standing) -> Refusal | None:
        if message.identity is None:  # The owner's own terminal or program needs no permission.
            return None
        if not self.lists_allow(message.place, message.identity):
            return Refusal.NOT_ALLOWED
        if standing.channel.mode == "off":
            return Refusal.CHANNEL_OFF
        if standing.opted_out:
            return Refusal.OPTED_OUT
        if message.at < max(standing.closed_until, self.oldest_kept()):
            return Refusal.TOO_OLD
        if not (message.addressed or _is_listening(standing)):
            return Refusal.NOT_LISTENING
        return None

    def admits(self, message: Message, standing: Standing) -> bool:
        return self.refusal(message, standing) is None

    def admits_edit(self, message: Message, standing: Standing) -> bool:
        """The new text of a stored message counts as said at the time of the edit."""
        return self.admits(replace(message, at=message.edited_at or message.at), standing)

    def lists_allow(self, place: ChannelRef, identity: Identity) -> bool:
        settings = self._catalog.config.settings.discord
        if not self.lists_allow_channel(place, identity):
            return False
        if identity.bot_ids:
            return any(id in settings.relay_bots for id in identity.bot_ids)
        if identity.roles is None and settings.block.roles:
            return False
        ids = (identity.user, *(identity.roles or ()))
        if _overlap(ids, settings.block.users + settings.block.roles):
            return False
        return _passes(ids, settings.allow.users + settings.allow.roles)

    def lists_allow_channel(self, place: ChannelRef, identity: Identity) -> bool:
        settings = self._catalog.config.settings.discord
        if place.server is None:
            if not settings.direct_messages:
                return False
        elif _overlap(identity.servers, settings.block.servers) or _overlap(identity.channels, settings.block.channels):
            return False
        return _passes(identity.servers, settings.allow.servers) and _passes(identity.channels, settings.allow.channels)

    def oldest_kept(self) -> float:
        """The time before which `chat.keep_days` lets nothing stay."""
        days = self._catalog.config.settings.chat.keep_days
        return time.time() - days * DAY if days else 0.0


def _is_listening(standing: Standing) -> bool:
    channel = standing.channel
    joins_in = channel.mode != "mention" or channel.chance > 0
    return channel.listening or (joins_in and not channel.forgotten)


def _overlap(ids: tuple[int, ...], listed: tuple[int, ...]) -> bool:
    return any(id in listed for id in ids)


def _passes(ids: tuple[int, ...], allow_list: tuple[int, ...]) -> bool:
    """An empty allow list allows all."""
    return not allow_list or _overlap(ids, allow_list)
