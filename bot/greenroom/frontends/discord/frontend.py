"""The personas on a discord.py client, ours or a developer's. Each event goes to the part that deals with it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any

import discord
from discord.ext import commands

from greenroom.app import App
from greenroom.frontends.discord.channels import API_ERRORS, DiscordChannel
from greenroom.frontends.discord.commands.operating import Operating
from greenroom.frontends.discord.commands.personas import Personas
from greenroom.frontends.discord.commands.privacy import Privacy
from greenroom.frontends.discord.commands.talking import Talking
from greenroom.frontends.discord.delivery import Delivery
from greenroom.frontends.discord.intake import Intake
from greenroom.frontends.discord.recovery import Recovery
from greenroom.store.queue import StoreError

log = logging.getLogger(__name__)


class DiscordFrontend:
    def __init__(self, client: discord.Client, app: App) -> None:
        self.client, self.app = client, app
        self.delivery = Delivery(client, app.chat)
        self.intake = Intake(client, app.chat, self.delivery)
        self.recovery = Recovery(client, app.chat, self.intake, self.delivery)
        self._recovering: asyncio.Task[None] | None = None
        self._cogs: list[str] = []

    async def start(self, *, with_commands: bool) -> None:
        self._recovering = asyncio.create_task(self.recovery.keep_running())
        for event in (name for name in vars(DiscordFrontend) if name.startswith("on_")):
            self._listen(event, getattr(self, event))
        if with_commands and isinstance(self.client, commands.bot.BotBase):
            for cog in (kind(self) for kind in (Personas, Talking, Privacy, Operating)):
                await self.client.add_cog(cog)
                self._cogs.append(cog.qualified_name)
            self.delivery.has_buttons = True
        if self.client.is_ready():
            self.recovery.session_began()

    async def stop(self) -> None:
        if recovering := self._recovering:
            self._recovering = None
            recovering.cancel()
            await self.delivery.close()
        while self._cogs and isinstance(self.client, commands.bot.BotBase):
            await self.client.remove_cog(self._cogs.pop())

    async def is_owner(self, user: discord.abc.User) -> bool:
        return isinstance(self.client, commands.bot.BotBase) and await self.client.is_owner(user)

    def _listen(self, event: str, handler: Callable[..., Awaitable[None]]) -> None:
        async def ours(*arguments: Any) -> None:
            if self._recovering:
                await handler(*arguments)

        if isinstance(self.client, commands.bot.BotBase):
            self.client.add_listener(ours, event)
            return
        theirs = getattr(self.client, event, None)  # a plain client has room for one handler

        async def both(*arguments: Any) -> None:
            await asyncio.gather(ours(*arguments), *([theirs(*arguments)] if theirs else []))

        setattr(self.client, event, both)

    async def on_connect(self) -> None:
        """A new session, so events may have been lost. A resumed one replays them, and does not come here."""
        self.intake.in_step.clear()

    async def on_ready(self) -> None:
        log.info("Connected as %s, in %d servers.", self.client.user, len(self.client.guilds))
        self.recovery.session_began()

    async def on_shard_ready(self, _shard: int) -> None:
        if self.client.is_ready():  # one shard has a new session, and the others go on
            self.recovery.session_began()

    async def on_message(self, message: discord.Message, /) -> None:
        if room := await self._room_of(message):
            await self.intake.message(message, room)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if room := await self._room_of(event.message):
            with suppress(StoreError):  # logged, and made good by catching up
                await self.intake.edit(event.message, room)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, event.message_ids)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self.app.chat.privacy.delete_channel(str(event.thread_id))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.app.chat.privacy.delete_channel(str(channel.id))

    async def on_webhooks_update(self, channel: discord.abc.GuildChannel) -> None:
        self.delivery.webhooks.changed(channel.id)

    async def on_guild_remove(self, _guild: discord.Guild) -> None:
        self.recovery.run_soon()

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """Back from an outage or an absence, during which no events came."""
        if self.client.is_ready():
            self.intake.in_step -= {channel.id for channel in (*guild.channels, *guild.threads)}
            self.recovery.session_began()

    async def _room_of(self, message: discord.Message) -> DiscordChannel | None:
        if not isinstance(message.channel, discord.PartialMessageable):
            return DiscordChannel(message.channel)
        with suppress(*API_ERRORS):  # a thread that discord.py has not been told of
            return DiscordChannel(await self.client.fetch_channel(message.channel.id))
        return None

    async def _deleted(self, channel: int, posts: Iterable[int]) -> None:
        room = DiscordChannel(self.client.get_channel(channel) or self.client.get_partial_messageable(channel))
        with suppress(StoreError):
            await self.intake.delete([str(post) for post in posts], room)
