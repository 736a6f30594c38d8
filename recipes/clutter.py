"""Adding what real prompts hold and writers leave out: notes that may not matter, other people's talk, and ruts."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from greenroom.prompt.text import sentences
from greenroom.prompt.words import QUESTION, key_words
from recipes.corpus import Conversation, Message, Reply

# The shares of questions that get the closest note, and of all messages that get unrelated ones.
CLOSEST_NOTE_SHARE = 0.3
UNRELATED_NOTES_SHARE = 0.04
# The shares of conversations that get each of these.
CHATTER_SHARE = 0.1
RUT_SHARE = 0.08
RUT_OPENINGS = ("Well, well!", "Ah, yes,", "Oh dear,", "Hmm, indeed,", "Listen,", "My friend,", "Noted.", "Ha!")


class Clutter:
    """Draws its unrelated lines from a set of conversations."""

    def __init__(self, conversations: Sequence[Conversation], chance: Random) -> None:
        self._chance = chance
        self._remarks = [message for each in conversations for message in each.messages if _is_statement(message)]
        self._lore = [sentence for each in conversations for sentence in sentences(each.description)[:1]]

    def add_to(self, conversation: Conversation) -> None:
        self._add_notes(conversation)
        if self._chance.random() < CHATTER_SHARE:
            self._add_chatter(conversation)
        if self._chance.random() < RUT_SHARE:
            self._add_rut(conversation)

    def _add_notes(self, conversation: Conversation) -> None:
        """As in the bot, the closest note to a question often has nothing to do with the answer."""
        known = sentences(conversation.description)
        lines = conversation.lines
        for at, line in enumerate(lines[:-1]):
            if not isinstance(line, Message):
                continue
            if isinstance(lines[at + 1], Reply):
                notes = list(line.notes)
                if not notes and QUESTION.search(line.text) and self._chance.random() < CLOSEST_NOTE_SHARE:
                    notes.append(self._closest(line.text, known))
                if self._chance.random() < UNRELATED_NOTES_SHARE:
                    notes += [self._unrelated_note() for _ in range(self._chance.choice((1, 1, 1, 2, 2, 3)))]
                lines[at] = replace(line, notes=tuple(notes))
            if _is_statement(line):
                known.append(recalled(line))

    def _closest(self, question: str, known: list[str]) -> str:
        asked = key_words(question).keys()
        return max(known, key=lambda text: len(asked & key_words(text).keys()) + self._chance.random())

    def _unrelated_note(self) -> str:
        if self._chance.random() < 0.7:
            return recalled(self._chance.choice(self._remarks))
        return self._chance.choice(self._lore)

    def _add_chatter(self, conversation: Conversation) -> None:
        replies = [at for at, line in enumerate(conversation.lines) if isinstance(line, Reply)]
        after = self._chance.choice(replies[:3]) + 1
        conversation.lines[after:after] = self._chance.sample(self._remarks, self._chance.randint(3, 12))

    def _add_rut(self, conversation: Conversation) -> None:
        """Makes a few replies in a row open alike. They are not learnt, but the next one, which differs, is."""
        opening = self._chance.choice(RUT_OPENINGS)
        replies = [(at, line) for at, line in enumerate(conversation.lines) if isinstance(line, Reply)]
        first = self._chance.randrange(max(1, len(replies) - 4))
        for at, reply in replies[first : first + self._chance.randint(2, 3)]:
            conversation.lines[at] = Reply(f"{opening} {reply.text}", learnt=False)


def recalled(message: Message) -> str:
    """The note that the bot's recall makes of a message."""
    return f"{message.speaker} said: {message.text}"


def _is_statement(message: Message) -> bool:
    return 5 <= len(message.text.split()) <= 20 and not QUESTION.search(message.text)
