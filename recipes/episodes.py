"""Generated conversations that drill the hard facts, from the templates in facts/."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import yaml

from greenroom.prompt.text import sentences
from recipes.clutter import recalled
from recipes.corpus import Conversation, Message, Reply

FOLDER = Path(__file__).with_name("facts")
EPISODES = 5  # Several share a conversation, so that each is a distraction from the others.
ACKNOWLEDGED_SHARE = 0.35
NOTE_SHARE = 0.55

Topic = dict[str, Any]


@cache
def _templates(name: str) -> Any:
    return yaml.safe_load((FOLDER / f"{name}.yaml").read_text("utf-8"))


@dataclass
class Episode:
    """What is told, and a question on it. The `notes` are what recall might bring up, rightly or wrongly."""

    question: Message
    answer: str
    told: list[list[Message | Reply]] = field(default_factory=list)
    described: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class EpisodeWriter:
    """Fills in one topic's templates, with two subjects and two values drawn for it."""

    def __init__(self, topic: Topic, name: str, members: list[str], chance: Random) -> None:
        self._topic = topic
        self._chance = chance
        self._member, self._other_member = chance.sample(members, 2)
        value, other = chance.sample(_templates("values")[topic["values"]], 2)
        subjects = topic.get("subjects") or [""]
        subject, other_subject = chance.sample(subjects, 2) if len(subjects) > 1 else subjects * 2
        self._slots = {
            "name": name,
            "member": self._member,
            "subject": subject,
            "other_subject": other_subject,
            "value": value,
            "other": other,
        }

    def told(self) -> Episode:
        """A plain fact. Sometimes another member asks, and sometimes it is known only from a note."""
        told = self._say("tell")
        episode = self._asked("ask", "answer", [told])
        if self._chance.random() < 0.25:
            episode = self._asked("ask_about", "answer_about", [told], speaker=self._other_member)
        if self._chance.random() < 0.5:
            return Episode(replace(episode.question, notes=(recalled(told),)), episode.answer)
        episode.told = [self._acknowledged(told)]
        return episode

    def corrected(self) -> Episode:
        old = self._say("tell", value=self._slots["other"])
        new = self._say("correct")
        episode = self._asked("ask", "answer", [old, new])
        episode.told = [self._acknowledged(old, value=self._slots["other"]), self._acknowledged(new)]
        return episode

    def similar(self) -> Episode:
        """Two like facts: in one message, in two, or from two members."""
        slots = self._slots
        swapped = {
            "subject": slots["other_subject"],
            "other_subject": slots["subject"],
            "value": slots["other"],
            "other": slots["value"],
        }
        told = self._chance.choice(
            [
                [self._say("tell_both")],
                [self._say("tell_both", **swapped)],
                [self._say("tell"), self._say("tell", **swapped)],
                [self._say("tell"), self._say("tell", speaker=self._other_member, value=slots["other"])],
            ]
        )
        self._chance.shuffle(told)
        return self._asked("ask", "answer", told)

    def untold(self) -> Episode:
        """Half of the time a like fact was told, of another subject or by another member."""
        of_another_subject = self._say("tell", subject=self._slots["other_subject"])
        by_another_member = self._say("tell", speaker=self._other_member)
        return self._asked("ask", "untold", self._chance.choice([[], [], [of_another_subject], [by_another_member]]))

    def false_premise(self) -> Episode:
        return self._asked("premise", "deny", [self._say("tell")])

    def negation(self) -> Episode:
        telling, question, answer = self._chance.choice(
            [
                ("tell_no", "ask", "answer_no"),
                ("tell_both", "ask", "answer_no"),
                ("tell_yes", "ask", "answer_yes"),
                ("tell_both", "ask_which_not", "answer_which_not"),
                ("tell_both", "ask_choice", "answer_choice"),
            ]
        )
        return self._asked(question, answer, [self._say(telling)])

    def described(self) -> Episode:
        """A fact of the character's description, asked plainly or with a false premise."""
        question, answer = self._chance.choice([("ask", "answer"), ("premise", "deny"), ("premise", "deny")])
        sentence = self._fill("describe")
        return Episode(self._say(question), self._fill(answer), described=[sentence], notes=[sentence])

    def _asked(self, question: str, answer: str, told: list[Message], speaker: str = "") -> Episode:
        notes = [recalled(message) for message in told]
        return Episode(self._say(question, speaker), self._fill(answer), [[message] for message in told], notes=notes)

    def _acknowledged(self, message: Message, **changes: str) -> list[Message | Reply]:
        if self._chance.random() < ACKNOWLEDGED_SHARE:
            return [message, Reply(self._fill("acknowledge", **changes))]
        return [message]

    def _say(self, key: str, speaker: str = "", **changes: str) -> Message:
        return Message(speaker or self._member, self._fill(key, **changes).strip())

    def _fill(self, key: str, **changes: str) -> str:
        template: str = self._chance.choice(self._topic[key])
        text = template.format(**self._slots | changes)
        starts_with_a_slot = template.startswith("{") and template.endswith(".")
        return text[0].upper() + text[1:] if starts_with_a_slot else text


# The file that holds the topics for each kind of episode.
KINDS: dict[str, tuple[Callable[[EpisodeWriter], Episode], str]] = {
    "told": (EpisodeWriter.told, "members"),
    "corrected": (EpisodeWriter.corrected, "members"),
    "similar": (EpisodeWriter.similar, "members"),
    "untold": (EpisodeWriter.untold, "members"),
    "false_premise": (EpisodeWriter.false_premise, "members"),
    "negation": (EpisodeWriter.negation, "negations"),
    "described": (EpisodeWriter.described, "characters"),
}
# How often each kind is drawn.
EVEN_MIX = {"told": 4, "corrected": 3, "similar": 4, "untold": 4, "false_premise": 1, "negation": 3, "described": 3}
# With too many questions on what was never told, a small model says "you haven't told me" to everything.
ANSWERABLE_MIX = EVEN_MIX | {"corrected": 5, "untold": 1, "described": 4}


def generate(character: Conversation, mix: dict[str, int], chance: Random) -> Conversation:
    """A conversation of several episodes, with the name and the first sentence of a character from the corpus."""
    members = chance.sample(_templates("values")["members"], 2)
    episodes: list[Episode] = []
    values_used = set()
    while len(episodes) < EPISODES:
        (kind,) = chance.choices([*mix], [*mix.values()])
        write, file = KINDS[kind]
        topic = chance.choice(_templates(file))
        # Two topics with one kind of value could contradict each other.
        if topic["values"] not in values_used:
            values_used.add(topic["values"])
            episodes.append(write(EpisodeWriter(topic, character.name, members, chance)))

    description = [sentences(character.description)[0], *(text for each in episodes for text in each.described)]
    notes = [note for episode in episodes for note in episode.notes]
    lines = _interleave([episode.told for episode in episodes], chance)
    for episode in chance.sample(episodes, len(episodes)):
        question = episode.question
        if notes and not question.notes and chance.random() < NOTE_SHARE:
            question = replace(question, notes=(chance.choice(episode.notes or notes),))
        lines += [question, Reply(episode.answer)]
    return Conversation(character.name, " ".join(description), lines)


def _interleave(threads: list[list[list[Message | Reply]]], chance: Random) -> list[Message | Reply]:
    """Mixes the episodes' tellings, and keeps each episode's own order."""
    turns = [iter(thread) for thread in threads]
    order = [turn for turn, thread in zip(turns, threads, strict=True) for _ in thread]
    chance.shuffle(order)
    return [line for turn in order for line in next(turn)]
