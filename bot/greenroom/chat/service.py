"""The one service behind every front end."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Literal

from greenroom.chat.answering import Answering
from greenroom.chat.asks import Ask, Asks
from greenroom.chat.casting import Casting
from greenroom.chat.foresight import Foresight
from greenroom.chat.hooks import Hooks
from greenroom.chat.inspection import Inspection, inspect
from greenroom.chat.manners import RECENT_SECONDS, Manners
from greenroom.chat.privacy import Privacy
from greenroom.chat.types import Reply, Update
from greenroom.chat.view import Views
from greenroom.config.catalog import Catalog
from greenroom.config.role import Role
from greenroom.errors import UserError
from greenroom.prompt.text import INVISIBLE
from greenroom.store.erasing import DAY
from greenroom.store.records import Channel, Message, Mode, Owed, Place, Turn
from greenroom.store.store import Store
from greenroom.worker.interface import Worker
from greenroom.worker.messages import ReadAhead

MOST_ATTEMPTS = 3  # at one reply, across restarts; it may be what kills the bot


class Chat:
    def __init__(self, catalog: Catalog, store: Store, worker: Worker) -> None:
        self.catalog, self.store, self._worker = catalog, store, worker
        self.hooks = Hooks()
        self.asks = Asks()
        self.casting = Casting(catalog, store)
        self.views = Views(store)
        self.privacy = Privacy(catalog, store, self.asks)
        self._manners = Manners(catalog)
        self._answering = Answering(store, worker, self.views, self.casting, self._manners, self.asks, self.hooks)
        self._foresight = Foresight(self._read_ahead)
        self.recent_ms = self._answering.recent_ms

    async def close(self) -> None:
        await self._foresight.close()

    async def listens(self, message: Message) -> bool:
        """Whether this message's channel has a history, or this message would start one."""
        return _listens(await self.store.channels.get(message.place), message)

    async def hear(self, message: Message, *, limited: bool = False) -> Ask | None:
        """Stores the message, and returns an ask if it calls for an answer. `limited` applies the rate limit."""
        channel = await self.store.channels.get(message.place)
        if not (_listens(channel, message) and (message := self._cleaned(message)).text):
            return None
        asked = message.persona
        if message.quote and message.quote.post and (quoted := await self.store.turns.of_post(message.quote.post)):
            asked = asked or quoted.persona
            message = replace(message, addressed=message.addressed or bool(quoted.persona))
        role = self.casting.cast(channel, asked)
        wait = self._manners.wait_before_answering(message, channel, role, self.asks.waiting_in(message.place.id))
        if not (stored := await self.store.turns.add(message, None if wait is None else role.id)):
            return None
        turn, owed = stored
        self._manners.count(message, answered=bool(owed))
        if not owed:
            self._foresight.heard(message.place, turn)
            return None
        return self.asks.add(Ask(owed, speaker=message.speaker, wait=wait or 0, paid=not limited))

    async def record(self, message: Message) -> Turn:
        """Stores a program's message, whatever the channel's mode, and calls for no answer."""
        if not ((message := self._cleaned(message)).text and (stored := await self.store.turns.add(message, None))):
            raise UserError("There is no text to record.")
        self._foresight.heard(message.place, stored[0])
        return stored[0]

    async def call_on(self, place: Place, persona: str | None, asker: str, message: Message | None) -> Ask:
        """Has a persona answer a program's message or, without one, the channel's newest."""
        trigger = (await self.record(message)).id if message else None
        role = self.casting.cast(await self.store.channels.get(place), persona)
        if not (owed := await self.store.replies.call_on(place, role.id, asker, trigger)):
            raise UserError("Nothing has been said in that channel. Give a text, or record one first.")
        return self.asks.add(Ask(owed, paid=True, seen=True))  # as if seen, so that the next does not replace it

    async def answer(self, ask: Ask, seed: int | None = None) -> AsyncGenerator[Update, None]:
        """Drafts, then a Reply or a Notice of failure. It just ends if the reply is cancelled."""
        async with aclosing(self._answering.answer(ask, seed)) as updates:
            async for update in updates:
                yield update
                if isinstance(update, Reply):
                    self._foresight.replied(ask.owed.place, update.turn)

    async def redo(self, owed: Owed, task: Literal["retry", "continue"]) -> Ask:
        role = self.catalog.roles.get(owed.persona)
        if not (role and await self.views.open(owed.trigger, role)):
            raise UserError("That reply's question or persona is gone, or the channel was reset since.")
        if owed in self.asks:
            raise UserError("That reply is still being written.")
        ask = self.asks.add(Ask(replace(owed, attempts=1), task))
        try:
            await self.store.replies.reopen(owed.id)
        except BaseException:
            self.asks.remove(ask)
            raise
        return ask

    async def resume(self, left: Owed) -> Ask | None:
        """Picks up a reply that a restart or a fault left pending. An ended ask only needs its traces tidied."""
        if left in self.asks or not (owed := await self.store.replies.try_again(left.id)) or left in self.asks:
            return None
        ask = Ask(owed, "show" if owed.turn else "write", paid=True)
        if owed.attempts > MOST_ATTEMPTS or time.time() - owed.asked_at > RECENT_SECONDS:
            ask.end("cancelled")
        return self.asks.add(ask)

    async def use_persona(self, place: Place, name: str) -> Role:
        role = self.catalog.role(name)
        self.asks.cancel(lambda owed: owed.place.id == place.id and not owed.turn)
        await self.store.channels.configure(place, persona=role.id, preset=None)
        return role

    async def greet(self, place: Place, role: Role, asker: str, after: str | None = None) -> Ask | None:
        text = INVISIBLE.sub("", role.persona.greeting).strip()
        if not text or (await self.store.channels.get(place)).mode == "off":
            return None
        owed = await self.store.replies.add_greeting(place, role.id, role.persona.name, text, asker, after)
        return self.asks.add(Ask(owed, "show"))

    async def use_preset(self, place: Place, name: str) -> str:
        preset = self.catalog.preset_id(name)
        await self.store.channels.configure(place, preset=preset)
        return preset

    async def set_mode(self, place: Place, mode: Mode, chance: float, at: float) -> None:
        if mode == "off":
            self.asks.cancel(lambda owed: place.id in (owed.place.id, owed.place.parent))
        # What was said while it was off stays unread.
        closed = {"closed_until": at} if (await self.store.channels.get(place)).mode == "off" else {}
        await self.store.channels.configure(place, mode=mode, chance=chance, **closed)

    async def reset(self, place: Place, at: float | None = None) -> None:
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

    async def _read_ahead(self, place: Place, newest: Turn) -> None:
        view = await self.views.open(newest.id, await self.casting.current(place))
        if view and all(ask.seen for ask in self.asks.waiting_in(place.id)):
            prompts = view.foresee()
            await self.views.keep_start(view, prompts[0])
            tokens = [prompt.tokens for prompt in prompts]
            self._worker.read_ahead(ReadAhead(place.id, tokens, view.role.model, view.role.adapter))


def _listens(channel: Channel, message: Message) -> bool:
    switched_on = channel.mode != "mention" or channel.chance > 0
    return channel.mode != "off" and (channel.listening or switched_on or message.addressed)
