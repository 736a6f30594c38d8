"""Ruts: a model that reads its own replies soon copies their openings and pet words into every new one."""

from collections import Counter

from greenroom.prompt.words import key_words, looks_english, runs
from greenroom.writing.scene import Scene

RECENT_REPLIES = 6
OPENING_WORDS = 2
# How many of the recent replies must share something for it to be a habit, and for it to be banned.
HABIT = 2
WORN_OUT = 3


class Ruts:
    """The habits in a persona's last few replies."""

    def __init__(self, scene: Scene) -> None:
        recent = scene.own_replies[-RECENT_REPLIES:]
        self._openings = Counter(opening for reply in recent for opening in runs(reply, OPENING_WORDS)[:1])
        # A word of the message or its notes is the subject in hand, however often it has come up.
        subject = key_words(" ".join([scene.message, *(note.text for note in scene.notes)]))
        used = [(stem, word) for reply in recent for stem, word in key_words(reply).items() if stem not in subject]
        self._words = Counter(stem for stem, _ in used)
        worn_out = {word.lower() for stem, word in used if self._words[stem] >= WORN_OUT}
        # In another language, the words that every sentence needs would seem worn out too.
        self.worn_out_words = sorted(worn_out) if looks_english(" ".join(recent)) else []

    def followed_by(self, text: str) -> bool:
        counts = [self._openings[opening] for opening in runs(text, OPENING_WORDS)[:1]]
        counts += [self._words[stem] for stem in key_words(text)]
        return max(counts, default=0) >= HABIT
