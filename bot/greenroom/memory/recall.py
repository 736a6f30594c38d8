"""Recall: what the persona's description or the channel's messages say about the newest message. A context hook.

A small model overlooks a fact even inside its window, so the best match for a question is repeated next to it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from greenroom.domain import Turn
from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import one_line, sentences, speaker_name
from greenroom.prompt.words import ABOUT_ME, ABOUT_YOU, QUESTION, WORD, key_words
from greenroom.store.store import Store
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.scene import Note, Scene

# How many messages are considered: the newest, the asker's own, and those that share a word with the question.
RECENT = 16
ASKERS_OWN = 16
SEARCHED = 12
SEARCH_WORDS = 12
MOST_FACTS = 60
MOST_NOTES = 3
LONGEST_QUERY = 400  # characters, from the end of the message
LONGEST_SENTENCE = 200  # characters. Of a longer one, such as a card's list of fields, a note holds one clause.
# Similarities. An older message needs more to be brought up unasked, or to stand beside a better one.
ANSWERS = 0.3
BEARS_ON = 0.5
CORRECTS = 0.25

CLAUSE_END = re.compile(r", (?:and )?| (?:and|who|where|which) |(?<=\)) |; ")
CORRECTION = re.compile(
    r"\b(?:actually|wait|sorry|my bad|oops|scratch|i meant|correction|instead|make (?:it|that)|change[ds]?|moved"
    r"|switch(?:ed|ing)|turns out|nvm|never ?mind)\b|, not\b|\bnot \d",
    re.IGNORECASE,
)


class Fact(NamedTuple):
    """A statement that a note could be made of."""

    text: str
    passage: str  # what the note says: the text, and perhaps some of what stands around it
    turn: Turn | None  # None if it is from the description


@dataclass
class Recall:
    """The context hook."""

    catalog: Catalog
    store: Store
    reviewer: Reviewer

    async def __call__(self, scene: Scene) -> list[Note]:
        if not self.catalog.config.settings.chat.recall:
            return []
        query = _query(scene)
        question = _question_in(query)
        in_view = {turn.id for turn in scene.history}

        def is_out_of_view(fact: Fact) -> bool:
            return bool(fact.turn and fact.turn.id not in in_view)

        facts = await self._facts(scene, query, asks=bool(question))
        if not question:
            facts = list(filter(is_out_of_view, facts))
        # A question often comes with a reason or a joke, which matter less than the question itself.
        table = await self.reviewer.similarities([fact.text for fact in facts], [query, question or query])
        scores = {
            fact: (to_query + 2 * to_question) / 3 + _favour(fact, scene.history[-1], question or query)
            for fact, (to_query, to_question) in zip(facts, table, strict=True)
        }
        ranked = sorted(scores, key=lambda fact: -scores[fact])

        chosen = ranked[:1] if question and ranked and scores[ranked[0]] > ANSWERS else []
        chosen += [fact for fact in ranked if is_out_of_view(fact) and scores[fact] > BEARS_ON]
        notes: list[Note] = []
        for fact in list(dict.fromkeys(chosen))[:MOST_NOTES]:
            current = await self._corrected(fact, facts)
            if not any(current.text in note.text for note in notes):
                notes.append(_as_note(current))
        return notes

    async def _facts(self, scene: Scene, query: str, *, asks: bool) -> list[Fact]:
        """Statements that would add something to the message."""
        *earlier, newest = scene.history
        asked = key_words(query)
        words = sorted(asked.values(), key=len, reverse=True)[:SEARCH_WORDS]
        turns = set(await self.store.searching.messages(newest.channel, words, newest.id, SEARCHED))
        turns.update([turn for turn in earlier if not turn.persona][-RECENT:])
        if asks and ABOUT_ME.search(query):
            turns.update(await self.store.searching.said_by(newest.channel, newest.speaker, newest.id, ASKERS_OWN))

        facts = [*_statements(sorted(turns, reverse=True)), *_described(scene.role.persona.description)]
        known = key_words(f"{query} {scene.role.persona.name}").keys()
        words_of = {fact: key_words(fact.text).keys() for fact in facts}
        informative = [fact for fact, said in words_of.items() if said - known]
        # Of a long card or paste, what shares a word with the message goes first.
        return sorted(informative, key=lambda fact: -len(words_of[fact] & asked.keys()))[:MOST_FACTS]

    async def _corrected(self, fact: Fact, facts: list[Fact]) -> Fact:
        """The fact, or what the same person said later to put it right."""
        if not (turn := fact.turn):
            return fact
        later = [
            other
            for other in facts
            if other.turn
            and other.turn.id > turn.id
            and other.turn.speaker == turn.speaker
            and CORRECTION.search(other.turn.text)
        ]
        (closeness,) = await self.reviewer.similarities([fact.text], [other.text for other in later])
        on_the_subject = [other for other, near in zip(later, closeness, strict=True) if near > CORRECTS]
        return max(on_the_subject, key=lambda other: other.turn or turn, default=fact)


def _query(scene: Scene) -> str:
    """The message without the persona's name, which would match any sentence that has it."""
    name = key_words(scene.role.persona.name).keys()
    return WORD.sub(lambda word: "" if key_words(word[0]).keys() & name else word[0], scene.message[-LONGEST_QUERY:])


def _question_in(message: str) -> str:
    """The clauses of a message that ask something."""
    clauses = re.split(r"(?<=[.!?,*？]) ", message)
    return " ".join(clause for clause in clauses if QUESTION.search(clause))


def _statements(turns: Iterable[Turn]) -> Iterable[Fact]:
    for turn in turns:
        said = [sentence for sentence in sentences(one_line(turn.text)) if sentence != _question_in(sentence)]
        for sentence, following in zip_longest(said, said[1:], fillvalue=""):
            # In "two exams coming. history is on thursday", the first sentence matches and the second answers.
            both = f"{sentence} {following}"
            goes_on = len(key_words(following)) > 1 and len(both) <= LONGEST_SENTENCE // 2
            yield Fact(sentence, both if goes_on else sentence, turn)


def _described(description: str) -> Iterable[Fact]:
    for sentence in sentences(one_line(description)):
        for clause in CLAUSE_END.split(sentence):
            yield Fact(clause, sentence if len(sentence) <= LONGEST_SENTENCE else clause, None)


def _favour(fact: Fact, asker: Turn, question: str) -> float:
    """A question on "my dog" is about the asker, and one on "your dog" is about the persona."""
    me = ABOUT_ME.search(question)
    you = ABOUT_YOU.search(question) and not me
    asked = key_words(question).keys()
    shared = 0.15 * len(asked & key_words(fact.text).keys()) / max(1, len(asked))
    if not fact.turn:
        return shared + (0.1 if you else -0.1 if me else 0)
    if me:
        return shared + (0.05 if fact.turn.speaker == asker.speaker else -0.1)
    return shared - (0.3 if you else 0)


def _as_note(fact: Fact) -> Note:
    if not fact.turn:
        return Note(fact.passage)
    return Note(f"{speaker_name(fact.turn.speaker)} said: {fact.passage}", quotes=fact.text, source=fact.turn.id)
