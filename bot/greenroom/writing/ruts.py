"""Ruts: a model that reads its own replies soon copies their openings and pet words into every new one."""

from collections import Counter
from collections.abc import Sequence

from greenroom.prompt.words import key_words, runs

RECENT_REPLIES = 5
OPENING_WORDS = 2
HABIT = 2  # An opening or a word that this many of the recent replies have is a habit.


class Ruts:
    """The habits in a persona's last few replies."""

    def __init__(self, replies: Sequence[str], message: str) -> None:
        recent = replies[-RECENT_REPLIES:]
        openings = Counter(opening for reply in recent for opening in runs(reply, OPENING_WORDS)[:1])
        words = Counter(word for reply in recent for word in key_words(reply))
        self._openings = {opening for opening, count in openings.items() if count >= HABIT}
        # A word of the message is the subject in hand, however often it has come up.
        self._words = {word for word, count in words.items() if count >= HABIT} - key_words(message).keys()

    def followed_by(self, text: str) -> bool:
        opens_alike = self._openings.intersection(runs(text, OPENING_WORDS)[:1])
        return bool(opens_alike or self._words.intersection(key_words(text)))
