"""Posting the bot's own notices, without letting them flood a channel."""

from contextlib import suppress

from cachetools import TTLCache
from discord.utils import escape_markdown

from greenroom.frontends.discord.calls import NO_PINGS
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.errors import API_ERRORS
from greenroom.rate_limits import RateLimit
from greenroom.replies.notices import BROKEN, LOST_FOR_WORDS, TOO_BUSY, TOO_FAST, Notice

SMALL_TEXT = "-# "
QUIET_SECONDS = 20  # A channel does not get the same notice again within this time.
BRIEF_SECONDS = 10  # A "busy" sign deletes itself after this time.
PER_SECOND = 10  # Notices keep to this part of Discord's global 50, so that they never hold up a reply.


class Notifier:
    """Sends notices as small text. One that cannot be sent is dropped."""

    def __init__(self) -> None:
        self._told: TTLCache[tuple[int, Notice], bool] = TTLCache(100_000, QUIET_SECONDS)
        self._rate_limit = RateLimit(PER_SECOND, seconds=1)

    async def send(self, channel: DiscordChannel, notice: Notice, *, about: str | None) -> None:
        if not channel.may_send:
            return
        if notice not in (LOST_FOR_WORDS, BROKEN):  # These two stand for a reply, so each asker gets one.
            if (channel.id, notice) in self._told or not self._rate_limit.take():
                return
            self._told[channel.id, notice] = True
        with suppress(*API_ERRORS):
            await channel.channel.send(
                SMALL_TEXT + escape_markdown(notice.text),
                delete_after=BRIEF_SECONDS if notice in (TOO_BUSY, TOO_FAST) else None,
                **channel.reference_to(about),
                **NO_PINGS,
            )
