"""Passing each channel's events to the chat service, in order, and after whatever was missed."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from weakref import WeakValueDictionary

import discord

from greenroom.domain import Message
from greenroom.frontends.discord.calls import to_its_end
from greenroom.frontends.discord.catching_up import compare
from greenroom.frontends.discord.channels import API_ERRORS, DiscordChannel
from greenroom.frontends.discord.converter import MessageConverter, allowed
from greenroom.frontends.discord.delivery import Delivery
from greenroom.replies.service import ChatService
from greenroom.replies.triggers import is_recent_question
from greenroom.replies.updates import CANNOT_SAVE, Notice
from greenroom.store.queue import StoreError
from greenroom.store.turns import OptedOut

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 10  # past this the reply goes ahead on what is stored
OVERTAKE_SECONDS = 60  # how far an edit can be ahead of its message
UNREADABLE = Notice("I can only read messages that mention me by name. Or use /say.")
CHECKED_TURNS = 342  # for edits and deletions made offline; more than GPT-2's window can hold


class Intake:
    def __init__(self, client: discord.Client, chat: ChatService, delivery: Delivery) -> None:
        self._chat, self._delivery = chat, delivery
        self._converter = MessageConverter(client, chat.catalog)
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self.in_step: set[int] = set()  # channels of which every event since catching up has been stored
        self.behind: dict[int, DiscordChannel] = {}  # channels with an event that the store refused

    async def message(self, message: discord.Message, room: DiscordChannel) -> None:
        if not (heard := self._converter.translate(message, room)):
            return
        try:
            async with self._turn(room):
                await self._take(heard, room)
        except (OptedOut, StoreError) as error:
            if heard.addressed:
                await self._delivery.notify(
                    room, Notice(str(error)) if isinstance(error, OptedOut) else CANNOT_SAVE, heard.post
                )
        if heard.addressed and self._converter.withheld(message):
            await self._delivery.notify(room, UNREADABLE, heard.post)

    async def say(self, heard: Message, room: DiscordChannel) -> None:
        async with self._turn(room):
            await self._take(heard, room)

    async def edit(self, message: discord.Message, room: DiscordChannel) -> None:
        if not message.edited_at:  # a link unfurled, or it was pinned
            return
        young = time.time() - message.created_at.timestamp() < OVERTAKE_SECONDS and not message.author.bot
        async with self._turn(room):
            if young and (heard := self._converter.translate(message, room)):
                with suppress(OptedOut):
                    await self._take(heard, room)  # a repeat, unless the edit overtook its message
            await self._edit(message)

    async def delete(self, posts: Sequence[str], room: DiscordChannel) -> None:
        async with self._turn(room):
            await self._chat.privacy.delete(posts)

    async def catch_up(self, room: DiscordChannel, *, only_if_asked: bool = False) -> None:
        """With `only_if_asked`, a channel without a history gets one only if a question was missed there."""
        async with self._turn(room):
            await self._catch_up(room, only_if_asked=only_if_asked)

    @asynccontextmanager
    async def _turn(self, room: DiscordChannel) -> AsyncIterator[None]:
        """discord.py runs each event as its own task, so one that has to wait could be overtaken."""
        async with self._locks.setdefault(room.channel.id, asyncio.Lock()):
            try:
                yield
            except StoreError as error:
                log.error("%s", error)
                self.in_step.discard(room.channel.id)
                self.behind[room.channel.id] = room
                raise

    async def _take(self, heard: Message, room: DiscordChannel) -> None:
        if room.channel.id not in self.in_step:
            if not await self._chat.listens(heard):
                return
            await self._catch_up(room, before=int(heard.post or 0))
        await self._hear(heard)

    async def _hear(self, heard: Message) -> None:
        if ask := await self._chat.hear(heard, limited=True):
            self._delivery.start(ask)

    async def _edit(self, message: discord.Message) -> None:
        if message.edited_at and not self._converter.withheld(message):
            await self._chat.privacy.edit(str(message.id), self._converter.text(message), message.edited_at.timestamp())

    async def _catch_up(self, room: DiscordChannel, before: int | None = None, only_if_asked: bool = False) -> None:
        chat, settings = self._chat, self._chat.catalog.config.settings.discord
        if room.channel.id in self.in_step or not (room.permissions.read_message_history and allowed(settings, room)):
            return
        channel = await chat.store.channels.get(room.place)
        if channel.mode == "off":
            return
        if not (channel.listening or only_if_asked):
            await chat.store.channels.configure(room.place, listening=True)  # so that a restart looks here
        stored = await chat.store.turns.recent_posts(room.place.id, CHECKED_TURNS)
        try:
            async with asyncio.timeout(CATCH_UP_SECONDS):
                found = await to_its_end(compare(room, stored, before))
        except API_ERRORS as error:
            log.warning("Channel %s could not be read: %s", room.channel.id, str(error) or "timed out")
            return
        if not found:
            return
        missed = [
            replace(heard, late=True) for message in found.missed if (heard := self._converter.translate(message, room))
        ]
        if only_if_asked and not channel.listening:
            if not any(map(is_recent_question, missed)):
                return
            await chat.store.channels.configure(room.place, listening=True)
        for message in found.edited:
            await self._edit(message)
        if found.deleted:
            await chat.privacy.delete(found.deleted)
        for heard in missed:
            await self._hear(heard)
        self.in_step.add(room.channel.id)
        self.behind.pop(room.channel.id, None)
