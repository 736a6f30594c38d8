"""Whether a message that the gate has admitted calls for an answer."""

import random

from cachetools import TTLCache

from greenroom.domain import ChannelSettings, Message, ReplyState
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import says
from greenroom.replies.job import ReplyJob

RECENT_SECONDS = 300  # A question that was missed is still answered within this time.
LOOP_SECONDS = 600  # A game bridge has no human messages to lift the cap on bot turns, so a quiet spell does.
TITLES = {"the", "and", "captain", "coach", "detective", "doctor", "granny", "lady", "lord", "madame", "sir", "unit"}


class Triggers:
    """Decides when a persona speaks, and keeps two bots from answering each other for ever."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._bot_turns: TTLCache[str, int] = TTLCache(100_000, LOOP_SECONDS)

    def should_answer(
        self, message: Message, channel: ChannelSettings, role: ResolvedPersona, active: list[ReplyJob]
    ) -> bool:
        most_bot_turns = self._catalog.config.settings.chat.bot_turns
        if message.from_bot and self._bot_turns.get(message.place.id, 0) >= most_bot_turns:
            return False
        if message.late:
            return is_recent_question(message)
        if message.addressed or channel.mode == "always":
            return True
        if channel.mode == "name" and _names(role, message.text):
            return True
        if any(_awaits_more_from(job, message.author) for job in active):
            return True
        return not active and random.random() < channel.chance

    def delay(self, message: Message) -> float:
        """The seconds to allow for the rest of a burst."""
        return 0 if message.addressed else self._catalog.config.settings.chat.burst_seconds

    def count(self, message: Message, *, answered: bool) -> None:
        """The bot's own replies never come through here, so they cannot lift the cap."""
        if not message.from_bot:
            self._bot_turns.pop(message.place.id, None)
        elif answered:
            self._bot_turns[message.place.id] = self._bot_turns.get(message.place.id, 0) + 1


def is_recent_question(message: Message) -> bool:
    return message.addressed and message.received_at - message.at < RECENT_SECONDS


def _awaits_more_from(job: ReplyJob, author: str) -> bool:
    return job.record.asker == author and job.request.delay > 0 and job.state is ReplyState.QUEUED


def _names(role: ResolvedPersona, text: str) -> bool:
    """Whether the text has the whole name or, as people say it, a distinctive word of it."""
    name = role.persona.name.casefold()
    words = [word for word in name.split() if len(word) > 2 and word not in TITLES]
    return any(says(text.casefold(), word) for word in (name, *words))
