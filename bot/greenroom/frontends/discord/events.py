"""Passing each channel's messages, edits and deletions to the service, in order."""

import asyncio
import logging
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

import discord

from greenroom.domain import Message
from greenroom.errors import StoreError
from greenroom.frontends.discord.catching_up import CatchUp
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.converter import MessageConverter
from greenroom.frontends.discord.members import identity_in
from greenroom.frontends.discord.notices import Notifier
from greenroom.frontends.discord.proxies import Original, ProxyTracker
from greenroom.replies.frontend import Frontend, FrontendError
from greenroom.replies.gate import Refusal, Refused
from greenroom.replies.notices import CANNOT_SAVE, Notice
from greenroom.replies.service import ChatService

log = logging.getLogger(__name__)

OVERTAKE_SECONDS = 60  # An edit can be this far ahead of its message.
DELETION_SECONDS = 3  # A relay bot's message that looks like a repost waits this long for the original to go.
UNREADABLE = Notice("I can only read messages that mention me by name. Or use /say.")


class MessageEvents:
    """Handles the events about messages."""

    def __init__(
        self,
        *,
        chat: ChatService,
        frontend: Frontend,
        converter: MessageConverter,
        proxies: ProxyTracker,
        catch_up: CatchUp,
        notifier: Notifier,
    ) -> None:
        self._chat = chat
        self._frontend = frontend
        self._converter = converter
        self._proxies = proxies
        self._catch_up = catch_up
        self._notifier = notifier
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def created(self, source: discord.Message, channel: DiscordChannel) -> None:
        if not self._converter.is_conversation(source):
            return
        with self._catch_up.arriving(source.id):
            if source.webhook_id and await self._took_as_repost(source, channel):
                return
            async with self._in_order(channel.id):
                notice = await self._take(source, channel)
        if notice and self._converter.is_addressed(source):
            await self._notifier.send(channel, notice, about=str(source.id))

    async def said(self, message: Message, channel: DiscordChannel) -> None:
        """Takes a message from a command, which has been counted against the rate limit already."""
        async with self._in_order(channel.id):
            await self._catch_up.before_message(message, channel)
            await self._chat.intake.hear(message, self._frontend)

    async def edited(self, source: discord.Message, channel: DiscordChannel) -> None:
        # Without a time of editing, it is only that a link was unfurled or the message was pinned.
        if not (source.edited_at and self._converter.is_conversation(source)):
            return
        async with self._in_order(channel.id):
            is_young = time.time() - source.created_at.timestamp() < OVERTAKE_SECONDS
            if is_young and not source.author.bot:
                await self._take(source, channel)  # This is a repeat, unless the edit overtook its message.
            await self._apply_edit(source, channel)
            scan = self._catch_up.running_scan(channel)
        if scan:  # It may be about to store the text from before the edit.
            await asyncio.wait([scan])
            await self._apply_edit(source, channel)

    async def deleted(self, channel_id: int, posts: Collection[int]) -> None:
        async with self._in_order(channel_id):
            for post in posts:
                original = self._proxies.find(channel_id, post)
                if original:
                    original.deleted.set()
                    await self._take_reposts(original)
            await self._chat.privacy.delete([str(post) for post in posts])

    def _in_order(self, channel_id: int) -> asyncio.Lock:
        """discord.py runs each event as its own task, so one that has to wait could be overtaken."""
        return self._locks.setdefault(channel_id, asyncio.Lock())

    async def _take(self, source: discord.Message, channel: DiscordChannel) -> Notice | None:
        """Returns what to tell someone who addressed the bot and will get no answer."""
        try:
            message = await self._converter.convert(source, channel)
            if not source.author.bot:
                self._proxies.remember(source, message)
            if message.withheld:
                await self._chat.intake.check(message)
                return UNREADABLE
            if message.text:
                await self._catch_up.before_message(message, channel)
                await self._chat.intake.hear(message, self._frontend, rate_limited=True)
        except Refused as refused:
            return Notice(str(refused)) if refused.refusal is Refusal.OPTED_OUT else None
        except FrontendError as error:
            log.warning("A message in channel %s has to wait, as its author is unknown: %s", channel.id, error)
            self._catch_up.fell_behind(channel)
        except StoreError as error:
            log.error("%s", error)
            self._catch_up.fell_behind(channel)
            return CANNOT_SAVE
        return None

    async def _apply_edit(self, source: discord.Message, channel: DiscordChannel) -> None:
        try:
            message = await self._converter.convert_edit(source, channel)
        except FrontendError:
            # The gate cannot be asked, so the new text is not stored. The old one goes all the same.
            unknown = self._converter.as_from(identity_in(channel, source.author), source, channel)
            message = replace(unknown, text="", withheld=False)
        with suppress(Refused):
            await self._chat.intake.edit(message, self._frontend)

    async def _took_as_repost(self, source: discord.Message, channel: DiscordChannel) -> bool:
        async with self._in_order(channel.id):
            original = self._proxies.match(source)
            if not original:
                return False
            if original.deleted.is_set():
                await self._take_reposts(original)
                return True
        try:
            await self._chat.intake.check(await self._converter.convert(source, channel))
        except Refused:
            return True  # It is no message in its own right, so all that is left is to see if the original goes.
        with suppress(TimeoutError):
            await asyncio.wait_for(original.deleted.wait(), DELETION_SECONDS)
        if not original.deleted.is_set() and source in original.reposts:
            original.reposts.remove(source)
        return original.deleted.is_set()

    async def _take_reposts(self, original: Original) -> None:
        """The first takes the original's place. Any others are more lines by the same sender, and ask nothing."""
        said = original.message
        assert said.identity
        channel = DiscordChannel(original.source.channel)
        for position, source in enumerate(original.reposts):
            seen = self._converter.as_from(said.identity, source, channel)
            repost = replace(said, speaker=seen.speaker, text=seen.text, post=seen.post, edited_at=None)
            if position == 0:
                repost = replace(repost, replaces=said.post)
            else:
                repost = replace(repost, addressed=False, late=True, quote=None)
            try:
                await self._chat.intake.hear(repost, self._frontend, rate_limited=True)
            except Refused:
                return
            except StoreError as error:
                log.error("%s", error)
