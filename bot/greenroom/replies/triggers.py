"""When to speak, and how often."""

import random
import time
from collections import deque

from cachetools import TTLCache

from greenroom.domain import ChannelSettings, Message
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import says
from greenroom.replies.queue import ReplyJob

RECENT_SECONDS = 300  # a question that was missed is still answered within this time
LOOP_SECONDS = 600  # a game bridge has no human messages to lift the cap on bot turns, so a quiet spell does
TITLES = {"the", "and", "captain", "coach", "detective", "doctor", "granny", "lady", "lord", "madame", "sir", "unit"}


class Triggers:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._asked: TTLCache[str, deque[float]] = TTLCache(100_000, 60)
        self._bot_turns: TTLCache[str, int] = TTLCache(100_000, LOOP_SECONDS)

    def wait_before_answering(
        self, message: Message, channel: ChannelSettings, role: ResolvedPersona, waiting: list[ReplyJob]
    ) -> float | None:
        """None: do not answer. Otherwise the seconds to allow for the rest of a burst."""
        settings = self._catalog.config.settings.chat
        if message.late:
            wanted = is_recent_question(message)
        else:
            wanted = (
                message.addressed
                or channel.mode == "always"
                or (channel.mode == "name" and _names(role, message.text))
                or any(ask.owed.asker == message.author and ask.wait and not ask.writing for ask in waiting)
                or (not waiting and random.random() < channel.chance)
            )
        if not wanted or (message.from_bot and self._bot_turns.get(message.place.id, 0) >= settings.bot_turns):
            return None
        return 0 if message.addressed else settings.burst_seconds

    def count(self, message: Message, *, answered: bool) -> None:
        """The bot's own replies never come through here, so they cannot lift the cap."""
        if not message.from_bot:
            self._bot_turns.pop(message.place.id, None)
        elif answered:
            self._bot_turns[message.place.id] = self._bot_turns.get(message.place.id, 0) + 1

    def charge(self, ask: ReplyJob) -> bool:
        """False if the asker is over the rate limit."""
        limit = self._catalog.config.settings.chat.replies_per_minute
        if ask.paid or not limit:
            return True
        now, times = time.monotonic(), self._asked.get(ask.owed.asker, deque())
        while times and times[0] < now - 60:
            times.popleft()
        if len(times) < limit:
            times.append(now)
            self._asked[ask.owed.asker], ask.paid = times, True
        return ask.paid


def is_recent_question(message: Message) -> bool:
    return message.addressed and time.time() - message.at < RECENT_SECONDS


def _names(role: ResolvedPersona, text: str) -> bool:
    """The whole name or, as people say it, a distinctive word of it."""
    name = role.persona.name.casefold()
    words = [word for word in name.split() if len(word) > 2 and word not in TITLES]
    return any(says(text.casefold(), word) for word in (name, *words))
