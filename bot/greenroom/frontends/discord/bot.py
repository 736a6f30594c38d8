"""The Discord client of `greenroom run`."""

import asyncio
import gc
import logging
from typing import Any, Protocol

import discord
from discord.ext import commands

from greenroom.config.access import DiscordSettings, Lists
from greenroom.config.credentials import VARIABLE, WHERE
from greenroom.errors import UserError
from greenroom.frontends.discord.errors import API_ERRORS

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


class Attachable(Protocol):
    """The part of the public API's `Greenroom` that the bot calls."""

    async def attach(self, client: discord.Client) -> None: ...

    async def detach(self) -> None: ...


class Bot(commands.AutoShardedBot):
    """A client with the intents and the start-up checks that the personas need."""

    def __init__(self, room: Attachable, settings: DiscordSettings) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # There is no voice to miss.
        self.greenroom = room  # Extensions reach the API through this.
        self._settings = settings
        content = settings.message_content
        super().__init__(
            command_prefix=commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True, messages=True, webhooks=True, message_content=content),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=0.5,
        )

    async def serve(self, token: str) -> None:
        try:
            async with self:
                # discord.py swallows a cancellation that comes while it starts a new session, and Ctrl-C would be lost.
                running = asyncio.create_task(self.start(token))
                try:
                    await asyncio.shield(running)
                finally:
                    running.cancel()
                    await self.greenroom.detach()
        except discord.LoginFailure:
            raise UserError(WRONG_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise UserError(NO_INTENT) from None
        except discord.ConnectionClosed as error:
            raise UserError(WRONG_TOKEN if error.code == 4004 else f"Discord turned the bot away: {error}") from None
        except API_ERRORS as error:
            raise UserError(f"Discord cannot be reached ({error}). Check the network and try again.") from None

    async def invoke(self, context: commands.Context[Any], /) -> None:
        """A mention is talk unless an extension has that command. discord.py would log its first word as an error."""
        if context.command:
            await super().invoke(context)

    async def setup_hook(self) -> None:
        await self.greenroom.attach(self)
        try:
            await self.tree.sync()
        except discord.HTTPException as error:
            if error.status != 400:
                raise
            log.error("Discord refused a command, so the extensions' commands are left out. %s", error)
            for command in self.tree.get_commands():
                if not (command.module or "").startswith("greenroom."):
                    self.tree.remove_command(
                        command.name, type=getattr(command, "type", discord.AppCommandType.chat_input)
                    )
            await self.tree.sync()
        gc.freeze()  # Otherwise each full collection would stall the event loop, walking every imported module.
        assert self.application
        log.info("Invite the bot with %s", discord.utils.oauth_url(self.application.id, permissions=PERMISSIONS))
        if self.application.bot_public and self._settings.allow == Lists():
            log.warning(OPEN_TO_STRANGERS)
