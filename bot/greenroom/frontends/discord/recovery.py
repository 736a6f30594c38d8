"""Finding out what happened to the bot's servers and channels while no events came."""

import asyncio
import time
from contextlib import suppress

import discord

from greenroom.domain import DAY
from greenroom.frontends.discord.catching_up import CatchUp
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.errors import as_frontend_errors
from greenroom.replies.frontend import ChannelGone, FrontendError, PermanentError
from greenroom.replies.service import ChatService
from greenroom.replies.triggers import RECENT_SECONDS
from greenroom.tasks import Periodic

ROUND_SECONDS = 30
LOOKUP_PAUSE_SECONDS = 1.0  # A busy server can have thousands of archived threads, each of which takes a request.


class Recovery:
    """Runs after every new gateway session, and at an interval in case a step failed."""

    def __init__(self, client: discord.Client, chat: ChatService, catch_up: CatchUp) -> None:
        self._client = client
        self._chat = chat
        self._catch_up = catch_up
        self._channels_are_due = False
        self._servers_are_due = False
        self._left_servers: set[int] = set()
        self.rounds = Periodic(self.run_round, name="Recovering", seconds=ROUND_SECONDS)
        self._channel_sweep = Periodic(self._erase_deleted_channels, name="Looking for deleted channels", seconds=DAY)

    def session_began(self) -> None:
        self._channels_are_due = True
        self._servers_are_due = True
        self.rounds.run_now()
        self._channel_sweep.run_now()

    def server_returned(self, guild: discord.Guild) -> None:
        self._left_servers.discard(guild.id)

    async def stop(self) -> None:
        await self.rounds.stop()
        await self._channel_sweep.stop()

    async def run_round(self) -> None:
        self._catch_up.retry_failed()
        # Each flag is cleared first, since another session can begin while its step runs.
        if self._channels_are_due:
            self._channels_are_due = False
            try:
                await self._look_for_missed_questions()
            except Exception:
                self._channels_are_due = True
                raise
        if self._servers_are_due:
            self._servers_are_due = False
            try:
                await self._find_left_servers()
            except FrontendError:
                self._servers_are_due = True
                self.rounds.retry_soon()
        # A server in an outage is still in the client's list.
        present = {guild.id for guild in self._client.guilds} - self._left_servers
        await self._chat.privacy.note_servers({str(id) for id in present})

    async def _look_for_missed_questions(self) -> None:
        """It looks in channels with a very recent message, and in direct messages that were lately in use."""
        now = time.time()
        for guild in self._client.guilds:
            channels = (*guild.text_channels, *guild.voice_channels, *guild.stage_channels, *guild.threads)
            for channel in map(DiscordChannel, channels):
                last_post = channel.last_post
                if last_post and now - discord.utils.snowflake_time(last_post).timestamp() < RECENT_SECONDS:
                    self._catch_up.look_at(channel)
        for place, newest_at in await self._chat.known_channels():
            is_direct = place.id.isdecimal() and not place.server
            if is_direct and (newest_at is None or now - newest_at < DAY):
                self._catch_up.look_at(await DiscordChannel.find(self._client, place))

    async def _find_left_servers(self) -> None:
        """A sharded client keeps a server in its list if the bot was removed from it between two sessions."""
        listed = {guild.id for guild in self._client.guilds if not guild.unavailable}
        with as_frontend_errors():
            joined = {guild.id async for guild in self._client.fetch_guilds(limit=None, with_counts=False)}
        self._left_servers = listed - joined

    async def _erase_deleted_channels(self) -> None:
        for place, _ in await self._chat.known_channels():
            guild = self._client.get_guild(int(place.server)) if place.server else None
            if not guild or guild.unavailable or guild.get_channel_or_thread(int(place.id)):
                continue
            with suppress(PermanentError):  # A channel that is only hidden from the bot keeps its history.
                try:
                    await DiscordChannel.find(self._client, place)
                except ChannelGone:
                    await self._chat.privacy.delete_channel(place.id)
            await asyncio.sleep(LOOKUP_PAUSE_SECONDS)
