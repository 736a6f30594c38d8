"""What the ranker knows of each candidate. recipes/ranker.py fits a weight to each of these features."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from greenroom.prompt.text import sentences
from greenroom.prompt.words import ABOUT_ME, QUESTION, key_words, runs
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.candidates import Choice
from greenroom.writing.scene import Scene

Features = dict[str, float]

RECENT_TURNS = 40
CLAUSE_BREAK = re.compile(r"[,;—]| (?:and|but|so|because|if|or) ")
NAME_OR_NUMBER = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|\d+")
IGNORANCE = re.compile(
    r"(?:n['’]t|\bnot|\bnever) (?:told|tell|said|say|mentioned|know|come up)\b|\bno idea\b", re.IGNORECASE
)
ADVICE = re.compile(r"\b(?:should|shall|can|could|would|do i do|how do)\b", re.IGNORECASE)
NEGATION = re.compile(r"\b(?:no|not|never)\b|n['’]t\b", re.IGNORECASE)


async def measure(scene: Scene, choices: Sequence[Choice], reviewer: Reviewer) -> list[Features]:
    wording = Wording(scene)
    meanings = await _meanings(scene, [choice.text for choice in choices], reviewer)
    return [
        _likelihood(choice) | wording.of(choice.text) | meaning
        for choice, meaning in zip(choices, meanings, strict=True)
    ]


def _likelihood(choice: Choice) -> Features:
    """How sure the language model was."""
    logprobs = choice.sample.logprobs or (0.0,)
    return {
        "mean_logprob": fmean(logprobs),
        "total_logprob": sum(logprobs),
        "least_logprob": min(logprobs),
        "first_logprob": logprobs[0],
        "log_length": math.log(len(logprobs)),
    }


async def _meanings(scene: Scene, texts: list[str], reviewer: Reviewer) -> list[Features]:
    """How close each text is to the conversation and to the other candidates, by the embedding model."""
    earlier = scene.history[:-1]
    anchors = {
        "message": [scene.message],
        "earlier_messages": [turn.text for turn in earlier if not turn.persona][-3:],
        "own_replies": scene.own_replies[-5:],
        "notes": [note.text for note in scene.notes[:3]],
        "description": [scene.role.persona.description],
    }
    features: list[Features] = [{} for _ in texts]
    for name, group in anchors.items():
        table = await reviewer.similarities(texts, group)
        for found, row in zip(features, table, strict=True):
            found[f"close_to_{name}"] = max(row, default=0)
    for found, row in zip(features, await reviewer.similarities(texts, texts), strict=True):
        # What many samples agree on is more often right. A text's likeness to itself is always 1.
        found["agreement"] = (sum(row) - 1) / max(1, len(row) - 1)
        found["close_to_message_squared"] = found["close_to_message"] ** 2
    return features


class Wording:
    """Compares a candidate's words with those of the conversation."""

    def __init__(self, scene: Scene) -> None:
        persona = scene.role.persona
        turns = scene.history[-RECENT_TURNS:]
        notes = " ".join(note.text for note in scene.notes)
        said = " ".join(f"{turn.speaker} {turn.text}" for turn in turns)
        members_said = " ".join(turn.text for turn in turns if not turn.persona)
        others = " ".join(turn.speaker for turn in turns if turn.speaker != turns[-1].speaker)
        self._is_question = bool(QUESTION.search(scene.message))
        wants_advice = bool(ADVICE.search(scene.message))
        about_the_asker = bool(ABOUT_ME.search(scene.message))
        self._asks_own_fact = self._is_question and about_the_asker and not wants_advice
        self._is_action = "*" in scene.message
        self._asked = key_words(scene.message).keys()
        self._noted = key_words(notes).keys() - self._asked
        self._described = key_words(persona.description).keys() - self._asked
        self._known = key_words(f"{persona.description} {persona.examples} {notes} {said}").keys()
        members_statements = _members_statements(scene)
        self._told_by_members = _answer_words(scene.message, members_statements)
        self._told = _answer_words(scene.message, members_statements + _personas_statements(scene))
        self._note_denies = self._is_question and bool(NEGATION.search(notes))
        self._other_speakers = key_words(f"{others} {persona.name}").keys() - self._asked
        self._own_phrases = {run for reply in scene.own_replies[-RECENT_TURNS:] for run in runs(reply, 3)}
        self._message_phrases = set(runs(scene.message, 3))
        self._members_things = _owned("my", members_said)
        self._personas_things = _owned("your", scene.message)

    def of(self, text: str) -> Features:
        words = key_words(text).keys()
        phrases = runs(text, 3)
        stems = Counter(stem for (word,) in runs(text, 1) for stem in key_words(word))
        unknown_names = key_words(" ".join(NAME_OR_NUMBER.findall(text))).keys() - self._known
        # A member's "my dog" must become "your dog", and the other way round.
        mixed_up = _owned("my", text) & self._members_things or _owned("your", text) & self._personas_things
        told_by_members = max((self._told_by_members.get(word, 0) for word in words), default=0)
        pleads_ignorance = bool(IGNORANCE.search(text))
        negates = bool(NEGATION.search(text))
        return {
            "words_of_message": min(len(words & self._asked), 3),
            "words_of_notes": min(len(words & self._noted), 3),
            "words_of_notes_in_answer": self._is_question and bool(words & self._noted),
            "words_of_description": min(len(words & self._described), 3),
            "told_answer": max((self._told.get(word, 0) for word in words), default=0),
            "members_fact_was_told": self._asks_own_fact * told_by_members,
            "members_fact_is_made_up": self._asks_own_fact and not (told_by_members or pleads_ignorance),
            "members_fact_is_personas": self._asks_own_fact and bool(words & self._described),
            "pleads_ignorance": pleads_ignorance,
            "pleads_ignorance_of_members_fact": pleads_ignorance and self._asks_own_fact,
            "pleads_ignorance_though_told": pleads_ignorance * max(self._told_by_members.values(), default=0),
            "new_words": min(len(words - self._known), 6),
            "adds_no_word": words <= self._asked,
            "unknown_name": bool(unknown_names),
            "names_another_speaker": bool(words & self._other_speakers),
            "repeated_words": min(stems.total() - len(stems), 3),
            "copies_itself": _share(phrases, self._own_phrases),
            "copies_message": _share(phrases, self._message_phrases),
            "mixes_up_persons": bool(mixed_up),
            "clauses": min(len(CLAUSE_BREAK.findall(text)), 4),
            "sentences": min(len(sentences(text)), 4),
            "asks": "?" in text,
            "asks_instead_of_answering": self._is_question and "?" in text,
            "negates": negates,
            "negates_as_note_does": self._note_denies and negates,
            "denies_a_remark": not self._is_question and text.startswith("No,"),
            "acts_unprompted": "*" in text and not self._is_action,
        }


def _members_statements(scene: Scene) -> list[str]:
    said = [turn.text for turn in scene.history[-RECENT_TURNS:-1] if not turn.persona]
    return said + [note.text.partition(": ")[2] for note in scene.notes if note.quotes]


def _personas_statements(scene: Scene) -> list[str]:
    return sentences(scene.role.persona.description) + [note.text for note in scene.notes if not note.quotes]


def _answer_words(message: str, statements: Sequence[str]) -> dict[str, float]:
    """The words that might answer a question, each with the share of the question's words that it was said with."""
    asked = key_words(message).keys()
    if not (asked and QUESTION.search(message)):
        return {}
    told: dict[str, float] = {}
    for statement in statements:
        words = key_words(statement).keys()
        for word in words - asked:
            told[word] = max(told.get(word, 0), len(words & asked) / len(asked))
    return told


def _owned(pronoun: str, text: str) -> set[str]:
    """The words that follow a possessive pronoun."""
    return {thing for owner, thing in runs(text, 2) if owner == pronoun}


def _share(phrases: Sequence[tuple[str, ...]], known: set[tuple[str, ...]]) -> float:
    return sum(phrase in known for phrase in phrases) / max(1, len(phrases))
