"""Recall: what the persona's description or the channel's messages say about the newest message. A context hook.

A small model overlooks a fact even inside its window, so the best match for a question is repeated next to it.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from greenroom.domain import Turn
from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import one_line, sentences, speaker_name
from greenroom.prompt.words import ABOUT_ME, ABOUT_YOU, QUESTION, WORD, key_words
from greenroom.store.store import Store
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.scene import Note, Scene

RECENT, SEARCHED, SEARCH_WORDS, MOST_FACTS, MOST_NOTES = 8, 12, 12, 60, 3
LONGEST_QUERY = 400  # characters, from the end of the message
# Similarities. An older message needs more to be brought up unasked, or to stand beside a better one.
ANSWERS, BEARS_ON = 0.35, 0.5
CLAUSE_END = re.compile(r", (?:and )?| (?:and|who|where|which) ")


class Fact(NamedTuple):
    text: str
    sentence: str  # of which the text may be one clause
    turn: Turn | None  # None if it is from the description


@dataclass
class Recall:
    catalog: Catalog
    store: Store
    reviewer: Reviewer

    async def __call__(self, scene: Scene) -> list[Note]:
        if not self.catalog.config.settings.chat.recall:
            return []
        name = key_words(scene.role.persona.name)  # it would match any sentence that has it
        query = WORD.sub(
            lambda word: "" if key_words(word[0]).keys() & name else word[0], scene.message[-LONGEST_QUERY:]
        )
        asks, in_view = bool(QUESTION.search(query)), {turn.id for turn in scene.history}
        facts = [f for f in await self._facts(scene, query) if asks or (f.turn and f.turn.id not in in_view)]
        (closeness,) = await self.reviewer.similarities([query], [fact.text for fact in facts])
        scores = {f: near + _favour(f, scene.history[-1], query) for f, near in zip(facts, closeness, strict=True)}
        ranked = sorted(scores, key=lambda fact: -scores[fact])

        notes = []
        if asks and ranked and scores[ranked[0]] > ANSWERS:
            best = ranked.pop(0)
            notes.append(_as_note(best))
        older = [fact for fact in ranked if fact.turn and fact.turn.id not in in_view and scores[fact] > BEARS_ON]
        return [*notes, *map(_as_note, older)][:MOST_NOTES]

    async def _facts(self, scene: Scene, query: str) -> list[Fact]:
        """Statements that would add something to the message."""
        *earlier, newest = scene.history
        asked, known = key_words(query), key_words(f"{query} {scene.role.persona.name}").keys()
        words = sorted(asked.values(), key=len, reverse=True)[:SEARCH_WORDS]
        found = await self.store.searching.messages(newest.channel, words, newest.id, SEARCHED)
        turns = sorted({*found, *[turn for turn in earlier if not turn.persona][-RECENT:]}, reverse=True)
        facts = [Fact(part, part, turn) for turn in turns for part in sentences(one_line(turn.text)) if part[-1] != "?"]
        for sentence in sentences(one_line(scene.role.persona.description)):
            facts += [Fact(clause, sentence, None) for clause in CLAUSE_END.split(sentence)]
        # Of a long card or paste, what shares a word with the message goes first.
        words_of = {fact: said for fact in facts if (said := key_words(fact.text).keys()) - known}
        return sorted(words_of, key=lambda fact: -len(words_of[fact] & asked.keys()))[:MOST_FACTS]


def _favour(fact: Fact, asker: Turn, query: str) -> float:
    """A question on "my dog" is about the asker, and one on "your dog" is about the persona."""
    me, you, asked = ABOUT_ME.search(query), ABOUT_YOU.search(query), key_words(query).keys()
    shared = 0.15 * len(asked & key_words(fact.text).keys()) / max(1, len(asked))
    if not fact.turn:
        return shared + (0.1 if you else -0.1 if me else 0)
    if me:
        return shared + (0.05 if fact.turn.speaker == asker.speaker else -0.1)
    return shared - (0.3 if you else 0)


def _as_note(fact: Fact) -> Note:
    if not fact.turn:
        return Note(fact.sentence)
    return Note(f"{speaker_name(fact.turn.speaker)} said: {fact.sentence}", quotes=fact.text, source=fact.turn.id)
