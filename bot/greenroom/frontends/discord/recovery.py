"""After a start, a new gateway session or a fault: finishing what was left, and tidying up."""

import asyncio
import logging
import time

import discord

from greenroom.domain import ChannelRef
from greenroom.frontends.discord.channels import API_ERRORS, UNKNOWN_CHANNEL, DiscordChannel
from greenroom.frontends.discord.delivery import Delivery
from greenroom.frontends.discord.intake import Intake
from greenroom.replies.service import ChatService
from greenroom.replies.triggers import RECENT_SECONDS
from greenroom.store.erasing import DAY
from greenroom.store.queue import StoreError

log = logging.getLogger(__name__)

ROUND_SECONDS = 30


class Recovery:
    def __init__(self, client: discord.Client, chat: ChatService, intake: Intake, delivery: Delivery) -> None:
        self._client, self._chat, self._intake, self._delivery = client, chat, intake, delivery
        self._new_session = False
        self._due = asyncio.Event()

    def session_began(self) -> None:
        self._new_session = True
        self.run_soon()

    def run_soon(self) -> None:
        self._due.set()

    async def keep_running(self) -> None:
        await self._due.wait()  # the first session
        while True:
            self._due.clear()
            try:
                await self._round()
            except Exception as error:  # the next round tries again
                log.error("%s", error, exc_info=not isinstance(error, StoreError))
            timer = asyncio.get_running_loop().call_later(ROUND_SECONDS, self._due.set)
            await self._due.wait()
            timer.cancel()

    async def _round(self) -> None:
        if self._new_session:
            await self._look_for_missed_questions()
            self._new_session = False
        for room in list(self._intake.behind.values()):
            await self._intake.catch_up(room, only_if_asked=True)
        for owed in await self._chat.store.replies.pending():
            if owed.place.id.isdecimal() and (ask := await self._chat.resume(owed)):  # not the terminal's
                self._delivery.start(ask)
        # A server in an outage is still in this list.
        await self._chat.privacy.note_servers({str(guild.id) for guild in self._client.guilds})

    async def _look_for_missed_questions(self) -> None:
        """In channels with a very recent message, and in direct messages that were lately in use."""
        now = time.time()
        for guild in self._client.guilds:
            for channel in (*guild.text_channels, *guild.voice_channels, *guild.threads):
                last = DiscordChannel(channel).last_post
                if last and now - discord.utils.snowflake_time(last).timestamp() < RECENT_SECONDS:
                    await self._intake.catch_up(DiscordChannel(channel), only_if_asked=True)
        for place, newest in await self._chat.store.channels.listened_to():
            if place.id.isdecimal() and not place.server and (not newest or now - newest < DAY):
                await self._intake.catch_up(await DiscordChannel.find(self._client, place))
            elif place.server and not place.parent:
                await self._erase_if_deleted(place)

    async def _erase_if_deleted(self, place: ChannelRef) -> None:
        guild = self._client.get_guild(int(place.server or 0))
        if guild and not guild.unavailable:
            try:
                await DiscordChannel.find(self._client, place)
            except API_ERRORS as error:
                if getattr(error, "code", 0) == UNKNOWN_CHANNEL:
                    await self._chat.privacy.delete_channel(place.id)
