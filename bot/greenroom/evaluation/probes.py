"""Probes, and the conversations that they are asked in."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice, zip_longest
from pathlib import Path

from pydantic import Field, model_validator

from greenroom.config.base import Id, OneOrMore, Section, Text
from greenroom.config.document import Document
from greenroom.config.files import read_text
from greenroom.evaluation.scripts import ASKERS, OTHERS, Conversation, Fact, Step, chatter, gap


class Probe(Section):
    """A message, and perhaps a fact to tell before it and words to look for in the reply."""

    ask: Text
    expect: OneOrMore[Text] = ()
    wrong: OneOrMore[Text] = ()
    tell: Text | None = None
    persona: Id | None = None

    @model_validator(mode="after")
    def _can_be_marked(self) -> "Probe":
        if (self.tell or self.wrong) and not self.expect:
            raise ValueError("a probe with `tell` or `wrong` needs `expect`: a word that a right answer has.")
        return self

    def question(self, speaker: str, kind: Fact) -> Step:
        return Step(speaker, self.ask, kind, self.expect, self.wrong)


class ProbeFile(Section):
    """What `--probes FILE` reads."""

    probes: tuple[Probe, ...] = Field(min_length=1)


def read_probes(path: Path) -> tuple[Probe, ...]:
    return Document(str(path), read_text(path)).parse(ProbeFile).probes


def conversations(probes: Sequence[Probe], personas: Sequence[str], window: int) -> list[Conversation]:
    """Two for each persona. Probes that name no persona are dealt out among them.

    A told fact is asked for in both: once a message later, and once after more chat than the window holds.
    """
    shared = _by_kind([probe for probe in probes if not probe.persona])
    found = []
    for at, persona in enumerate(personas):
        own = [probe for probe in probes if probe.persona == persona]
        own += [probe for kind in shared for probe in kind[at :: len(personas)]]
        facts, about, talk = _by_kind(own)
        found.append(Conversation(f"{persona}-near", persona, tuple(_near(facts, about[::2], talk))))
        found.append(Conversation(f"{persona}-far", persona, tuple(_far(facts, about[1::2], window))))
    return [conversation for conversation in found if any(step.kind for step in conversation.steps)]


def _by_kind(probes: Sequence[Probe]) -> tuple[list[Probe], list[Probe], list[Probe]]:
    """Told facts, the persona's facts, and open talk."""
    told = [probe for probe in probes if probe.tell]
    about = [probe for probe in probes if probe.expect and not probe.tell]
    talk = [probe for probe in probes if not probe.expect]
    return told, about, talk


def _near(facts: list[Probe], about: list[Probe], talk: list[Probe]) -> Iterator[Step]:
    small_talk = chatter()
    yield from islice(small_talk, 4)
    for asker, other, (fact, question, remark) in zip(cycle(ASKERS), cycle(OTHERS), zip_longest(facts, about, talk)):
        if fact:
            yield Step(asker, fact.tell or "")
        yield Step(other, remark.ask, "talk") if remark else next(small_talk)
        if fact:
            yield fact.question(asker, "recent")
        if question:
            yield question.question(other, "persona")


def _far(facts: list[Probe], about: list[Probe], window: int) -> Iterator[Step]:
    small_talk = chatter()
    for asker, told in zip(cycle(ASKERS), facts):
        yield Step(asker, told.tell or "")
        yield next(small_talk)
    yield from gap(small_talk, window)
    for asker, other, (fact, question) in zip(cycle(ASKERS), cycle(OTHERS), zip_longest(facts, about)):
        if fact:
            yield fact.question(asker, "distant")
        yield next(small_talk)
        if question:
            yield question.question(other, "persona")
