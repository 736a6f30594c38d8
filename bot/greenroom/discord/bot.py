"""The Discord client: logging in, and passing messages to the chat service."""

import asyncio
import logging

import aiohttp
import discord
from discord.ext import commands

from greenroom.app import App
from greenroom.chat.service import BROKEN
from greenroom.config.token import VARIABLE, WHERE
from greenroom.discord.commands import Commands
from greenroom.discord.delivery import deliver, notify
from greenroom.discord.reading import CONVERSATION, read
from greenroom.errors import UserError
from greenroom.store.store import StoreError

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
    "(your application > Bot > Privileged Gateway Intents)."
)


class Bot(commands.Bot):
    def __init__(self, app: App) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # there is no voice to miss
        super().__init__(
            command_prefix=(),
            help_command=None,
            intents=discord.Intents(guilds=True, messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self._app = app
        self._answering: set[asyncio.Task[None]] = set()

    async def serve(self, token: str) -> None:
        try:
            async with self:
                await self.start(token)
        except discord.LoginFailure:
            raise UserError(WRONG_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise UserError(NO_INTENT) from None
        except discord.ConnectionClosed as error:
            raise UserError(WRONG_TOKEN if error.code == 4004 else f"Discord turned the bot away: {error}") from None
        except (discord.HTTPException, aiohttp.ClientError, OSError) as error:
            raise UserError(f"Discord cannot be reached ({error}). Check the network and try again.") from None
        finally:
            for task in self._answering:
                task.cancel()
            await asyncio.gather(*self._answering, return_exceptions=True)

    async def setup_hook(self) -> None:
        await self.add_cog(Commands(self, self._app))
        await self.tree.sync()
        assert self.application_id
        log.info("Invite the bot with %s", discord.utils.oauth_url(self.application_id, permissions=PERMISSIONS))

    async def on_ready(self) -> None:
        log.info("Connected as %s, in %d servers.", self.user, len(self.guilds))

    async def on_message(self, message: discord.Message, /) -> None:
        if message.author.bot or message.type not in CONVERSATION:
            return
        assert self.user
        quoted = message.reference.resolved if message.reference else None
        replies_to_us = isinstance(quoted, discord.Message) and quoted.author == self.user
        heard = read(message, self.user, replies_to_us=replies_to_us)
        try:
            trigger = await self._app.chat.hear(heard)
        except StoreError as error:
            log.error("A message could not be stored: %s", error)
            if heard.addressed:
                await notify(message, BROKEN)
            return
        if trigger:
            task = asyncio.create_task(deliver(self._app.chat, trigger, message))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)
            await task
