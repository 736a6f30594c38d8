"""The one service behind every front end."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Literal

from greenroom.domain import ChannelRef, ChannelSettings, Message, Mode, ReplyRecord, Turn
from greenroom.errors import UserError
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.personas.resolver import PersonaResolver
from greenroom.prompt.text import INVISIBLE
from greenroom.replies.answering import Answering
from greenroom.replies.history import HistoryReader
from greenroom.replies.inspection import Inspection, inspect
from greenroom.replies.prefetch import Prefetcher
from greenroom.replies.privacy import Privacy
from greenroom.replies.queue import ReplyJob, ReplyQueue
from greenroom.replies.triggers import RECENT_SECONDS, Triggers
from greenroom.replies.updates import Reply, Update
from greenroom.store.erasing import DAY
from greenroom.store.store import Store
from greenroom.worker.interface import Worker
from greenroom.worker.messages import ReadAhead
from greenroom.writing.hooks import Hooks

MOST_ATTEMPTS = 3  # at one reply, across restarts; it may be what kills the bot


class ChatService:
    def __init__(self, catalog: Catalog, store: Store, worker: Worker) -> None:
        self.catalog, self.store, self._worker = catalog, store, worker
        self.hooks = Hooks()
        self.asks = ReplyQueue()
        self.resolver = PersonaResolver(catalog, store)
        self.views = HistoryReader(store)
        self.privacy = Privacy(catalog, store, self.asks)
        self._triggers = Triggers(catalog)
        self._answering = Answering(store, worker, self.views, self.resolver, self._triggers, self.asks, self.hooks)
        self._prefetcher = Prefetcher(self._read_ahead)
        self.recent_ms = self._answering.recent_ms

    async def close(self) -> None:
        await self._prefetcher.close()

    async def listens(self, message: Message) -> bool:
        """Whether this message's channel has a history, or this message would start one."""
        return _listens(await self.store.channels.get(message.place), message)

    async def hear(self, message: Message, *, limited: bool = False) -> ReplyJob | None:
        """Stores the message, and returns an ask if it calls for an answer. `limited` applies the rate limit."""
        channel = await self.store.channels.get(message.place)
        if not (_listens(channel, message) and (message := self._cleaned(message)).text):
            return None
        asked = message.persona
        if message.quote and message.quote.post and (quoted := await self.store.turns.of_post(message.quote.post)):
            asked = asked or quoted.persona
            message = replace(message, addressed=message.addressed or bool(quoted.persona))
        role = self.resolver.cast(channel, asked)
        wait = self._triggers.wait_before_answering(message, channel, role, self.asks.waiting_in(message.place.id))
        if not (stored := await self.store.turns.add(message, None if wait is None else role.id)):
            return None
        turn, owed = stored
        self._triggers.count(message, answered=bool(owed))
        if not owed:
            self._prefetcher.heard(message.place, turn)
            return None
        return self.asks.add(ReplyJob(owed, speaker=message.speaker, wait=wait or 0, paid=not limited))

    async def record(self, message: Message) -> Turn:
        """Stores a program's message, whatever the channel's mode, and calls for no answer."""
        if not ((message := self._cleaned(message)).text and (stored := await self.store.turns.add(message, None))):
            raise UserError("There is no text to record.")
        self._prefetcher.heard(message.place, stored[0])
        return stored[0]

    async def call_on(self, place: ChannelRef, persona: str | None, asker: str, message: Message | None) -> ReplyJob:
        """Has a persona answer a program's message or, without one, the channel's newest."""
        trigger = (await self.record(message)).id if message else None
        role = self.resolver.cast(await self.store.channels.get(place), persona)
        if not (owed := await self.store.replies.call_on(place, role.id, asker, trigger)):
            raise UserError("Nothing has been said in that channel. Give a text, or record one first.")
        return self.asks.add(ReplyJob(owed, paid=True, seen=True))  # as if seen, so that the next does not replace it

    async def answer(self, ask: ReplyJob, seed: int | None = None) -> AsyncGenerator[Update, None]:
        """Drafts, then a Reply or a Notice of failure. It just ends if the reply is cancelled."""
        async with aclosing(self._answering.answer(ask, seed)) as updates:
            async for update in updates:
                yield update
                if isinstance(update, Reply):
                    self._prefetcher.replied(ask.owed.place, update.turn)

    async def redo(self, owed: ReplyRecord, task: Literal["retry", "continue"]) -> ReplyJob:
        role = self.catalog.roles.get(owed.persona)
        if not (role and await self.views.open(owed.trigger, role)):
            raise UserError("That reply's question or persona is gone, or the channel was reset since.")
        if owed in self.asks:
            raise UserError("That reply is still being written.")
        ask = self.asks.add(ReplyJob(replace(owed, attempts=1), task))
        try:
            await self.store.replies.reopen(owed.id)
        except BaseException:
            self.asks.remove(ask)
            raise
        return ask

    async def resume(self, left: ReplyRecord) -> ReplyJob | None:
        """Picks up a reply that a restart or a fault left pending. An ended ask only needs its traces tidied."""
        if left in self.asks or not (owed := await self.store.replies.try_again(left.id)) or left in self.asks:
            return None
        ask = ReplyJob(owed, "show" if owed.turn else "write", paid=True)
        if owed.attempts > MOST_ATTEMPTS or time.time() - owed.asked_at > RECENT_SECONDS:
            ask.end("cancelled")
        return self.asks.add(ask)

    async def use_persona(self, place: ChannelRef, name: str) -> ResolvedPersona:
        role = self.catalog.role(name)
        self.asks.cancel(lambda owed: owed.place.id == place.id and not owed.turn)
        await self.store.channels.configure(place, persona=role.id, preset=None)
        return role

    async def greet(
        self, place: ChannelRef, role: ResolvedPersona, asker: str, after: str | None = None
    ) -> ReplyJob | None:
        text = INVISIBLE.sub("", role.persona.greeting).strip()
        if not text or (await self.store.channels.get(place)).mode == "off":
            return None
        owed = await self.store.replies.add_greeting(place, role.id, role.persona.name, text, asker, after)
        return self.asks.add(ReplyJob(owed, "show"))

    async def use_preset(self, place: ChannelRef, name: str) -> str:
        preset = self.catalog.preset_id(name)
        await self.store.channels.configure(place, preset=preset)
        return preset

    async def set_mode(self, place: ChannelRef, mode: Mode, chance: float, at: float) -> None:
        if mode == "off":
            self.asks.cancel(lambda owed: place.id in (owed.place.id, owed.place.parent))
        # What was said while it was off stays unread.
        closed = {"closed_until": at} if (await self.store.channels.get(place)).mode == "off" else {}
        await self.store.channels.configure(place, mode=mode, chance=chance, **closed)

    async def reset(self, place: ChannelRef, at: float | None = None) -> None:
        self.asks.cancel(lambda owed: owed.place.id == place.id)
        await self.store.channels.reset(place, at or time.time())

    async def inspect(self, channel: str) -> Inspection | None:
        return await inspect(channel, self.catalog, self.store, self.views, self.hooks)

    def _cleaned(self, message: Message) -> Message:
        """Without its text if it is already past the retention period."""
        days = self.catalog.config.settings.chat.keep_days
        text = "" if days and message.at < time.time() - days * DAY else INVISIBLE.sub("", message.text).strip()
        quote = message.quote and self._cleaned(message.quote)
        return replace(message, speaker=INVISIBLE.sub("", message.speaker).strip(), text=text, quote=quote)

    async def _read_ahead(self, place: ChannelRef, newest: Turn) -> None:
        view = await self.views.open(newest.id, await self.resolver.current(place))
        if view and all(ask.seen for ask in self.asks.waiting_in(place.id)):
            prompts = view.foresee()
            await self.views.keep_start(view, prompts[0])
            tokens = [prompt.tokens for prompt in prompts]
            self._worker.read_ahead(ReadAhead(place.id, tokens, view.role.model, view.role.adapter))


def _listens(channel: ChannelSettings, message: Message) -> bool:
    switched_on = channel.mode != "mention" or channel.chance > 0
    return channel.mode != "off" and (channel.listening or switched_on or message.addressed)
