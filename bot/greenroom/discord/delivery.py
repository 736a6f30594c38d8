"""Showing a reply in Discord."""

import asyncio
import logging
from contextlib import aclosing, suppress

import aiohttp
import discord

from greenroom.chat.service import Chat
from greenroom.chat.types import Notice, Reply
from greenroom.discord.splitting import split
from greenroom.store.records import Turn

log = logging.getLogger(__name__)

SEND_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)
TYPING_SECONDS = 8  # the sign lasts for 10


async def deliver(chat: Chat, trigger: Turn, message: discord.Message) -> None:
    typing = asyncio.create_task(_keep_typing(message.channel))
    try:
        async with aclosing(chat.answer(trigger, server=str(message.guild.id) if message.guild else "")) as updates:
            async for update in updates:
                if isinstance(update, Notice):
                    await notify(message, update.text)
                elif isinstance(update, Reply):
                    typing.cancel()
                    if posts := await _send(message, update.turn.text):
                        await chat.store.add_posts(update.turn.id, posts)
                    else:  # nobody saw it, so the persona should not remember saying it
                        await chat.store.drop_turn(update.turn.id)
    finally:
        typing.cancel()


async def notify(message: discord.Message, text: str) -> None:
    await _send(message, f"-# {discord.utils.escape_markdown(text)}")


async def _send(message: discord.Message, text: str) -> list[str]:
    """Returns the ids of the posts that were made."""
    channel, guild = message.channel, message.guild
    may_quote = guild is not None and channel.permissions_for(guild.me).read_message_history
    reference = message.to_reference(fail_if_not_exists=False)
    posts: list[str] = []
    try:
        for part in split(text):
            if may_quote and not posts:
                sent = await channel.send(part, suppress_embeds=True, reference=reference)
            else:
                sent = await channel.send(part, suppress_embeds=True)
            posts.append(str(sent.id))
    except discord.Forbidden:
        log.warning("Cannot answer in channel %s: give the bot Send Messages there.", channel.id)
    except SEND_ERRORS as error:
        log.warning("Cannot answer in channel %s: %s", channel.id, error)
    return posts


async def _keep_typing(channel: discord.abc.Messageable) -> None:
    """Runs beside the reply rather than before it, so that it neither delays nor stops one."""
    with suppress(*SEND_ERRORS):
        while True:
            await channel.typing()
            await asyncio.sleep(TYPING_SECONDS)
