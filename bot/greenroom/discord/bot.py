"""The Discord client: logging in, and handing each event to the part that deals with it."""

import asyncio
import gc
import logging
from collections.abc import Iterable
from contextlib import suppress

import discord
from discord.ext import commands

from greenroom.app import App
from greenroom.config.access import Lists
from greenroom.config.token import VARIABLE, WHERE
from greenroom.discord.commands.operating import Operating
from greenroom.discord.commands.personas import Personas
from greenroom.discord.commands.privacy import Privacy
from greenroom.discord.commands.talking import Talking
from greenroom.discord.delivery import Delivery
from greenroom.discord.intake import Intake
from greenroom.discord.recovery import Recovery
from greenroom.discord.rooms import API_ERRORS, Room
from greenroom.errors import UserError
from greenroom.store.queue import StoreError

log = logging.getLogger(__name__)

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    manage_webhooks=True,
)
WRONG_TOKEN = f"Discord refused the token: copy a new one from {WHERE} into {VARIABLE}."
NO_INTENT = (
    "The bot may not read messages: switch on Message Content Intent in the Discord Developer Portal "
    "(your application > Bot > Privileged Gateway Intents), or set discord.message_content: false in config.yaml."
)
OPEN_TO_STRANGERS = (
    "Anyone can invite this bot and use your machine. Switch off Public Bot in the Discord Developer Portal, "
    "or list your servers under discord.allow.servers in config.yaml."
)


class Bot(commands.Bot):
    def __init__(self, app: App) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # there is no voice to miss
        content = app.chat.catalog.config.settings.discord.message_content
        super().__init__(
            command_prefix=commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True, messages=True, webhooks=True, message_content=content),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=0.5,
        )
        self.app = app
        self.delivery = Delivery(self, app.chat)
        self.intake = Intake(self, app.chat, self.delivery)
        self.recovery = Recovery(self, app.chat, self.intake, self.delivery)

    async def serve(self, token: str) -> None:
        recovering = asyncio.create_task(self.recovery.keep_running())
        try:
            async with self:
                try:
                    await self.start(token)
                finally:
                    recovering.cancel()
                    await self.delivery.close()
        except discord.LoginFailure:
            raise UserError(WRONG_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise UserError(NO_INTENT) from None
        except discord.ConnectionClosed as error:
            raise UserError(WRONG_TOKEN if error.code == 4004 else f"Discord turned the bot away: {error}") from None
        except API_ERRORS as error:
            raise UserError(f"Discord cannot be reached ({error}). Check the network and try again.") from None

    async def setup_hook(self) -> None:
        for cog in (Personas, Talking, Privacy, Operating):
            await self.add_cog(cog(self))
        await self.tree.sync()
        gc.freeze()  # or each full collection would stall the event loop while it walks every imported module
        assert self.application
        log.info("Invite the bot with %s", discord.utils.oauth_url(self.application.id, permissions=PERMISSIONS))
        if self.application.bot_public and self.app.chat.catalog.config.settings.discord.allow == Lists():
            log.warning(OPEN_TO_STRANGERS)

    async def on_connect(self) -> None:
        """A new session, so events may have been lost. A resumed one replays them, and does not come here."""
        self.intake.in_step.clear()

    async def on_ready(self) -> None:
        log.info("Connected as %s, in %d servers.", self.user, len(self.guilds))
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
        if self.is_ready():
            self.intake.in_step -= {channel.id for channel in (*guild.channels, *guild.threads)}
            self.recovery.session_began()

    async def _room_of(self, message: discord.Message) -> Room | None:
        if not isinstance(message.channel, discord.PartialMessageable):
            return Room(message.channel)
        with suppress(*API_ERRORS):  # a thread that discord.py has not been told of
            return Room(await self.fetch_channel(message.channel.id))
        return None

    async def _deleted(self, channel: int, posts: Iterable[int]) -> None:
        room = Room(self.get_channel(channel) or self.get_partial_messageable(channel))
        with suppress(StoreError):
            await self.intake.delete([str(post) for post in posts], room)
