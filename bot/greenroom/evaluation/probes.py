"""Probes, and the conversations that they are asked in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from greenroom.config.base import Id, OneOrMore, Section, Text
from greenroom.config.document import Document
from greenroom.config.files import read_text
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona

HERE = Path(__file__).parent
ASKERS, OTHERS = ("Mira", "Omar", "Tess", "Felix"), ("Noor", "Jake", "Lena")
CHARACTERS_PER_TOKEN = 4  # with the names, more than chat has: so many for each token overfill a window

Kind = Literal["persona", "recent", "distant", "talk"]


class Probe(Section):
    ask: Text
    expect: OneOrMore[Text] = ()
    tell: Text | None = None
    persona: Id | None = None

    @model_validator(mode="after")
    def _can_be_marked(self) -> "Probe":
        if self.tell and not self.expect:
            raise ValueError("a probe that tells a fact needs `expect`: a word that a right answer has.")
        return self


class ProbeFile(Section):
    probes: tuple[Probe, ...] = Field(min_length=1)


@dataclass(frozen=True)
class Step:
    speaker: str
    text: str
    kind: Kind | None = None  # None if it is not addressed to the bot
    expect: tuple[str, ...] = ()


@dataclass(frozen=True)
class Conversation:
    persona: str
    steps: tuple[Step, ...]


def read_probes(source: str) -> tuple[Probe, ...]:
    """`source` is a file, or the name of one half of the shipped probes."""
    path = HERE / f"{source}.yaml" if source in ("tune", "report") else Path(source)
    return Document(str(path), read_text(path)).parse(ProbeFile).probes


def usable(
    probes: Sequence[Probe], catalog: Catalog, roles: Sequence[ResolvedPersona], *, shipped: bool
) -> tuple[list[Probe], int]:
    """The probes for these personas, and how many shipped ones were left out because their persona was rewritten."""
    texts = {role.id: role.persona.model_dump_json().casefold() for role in roles}
    if not shipped:
        named = (p.model_copy(update={"persona": catalog.role(p.persona).id}) if p.persona else p for p in probes)
        return [probe for probe in named if probe.persona in (None, *texts)], 0
    wanted = [probe for probe in probes if probe.persona in (None, *texts)]
    kept = [p for p in wanted if not p.persona or any(word.casefold() in texts[p.persona] for word in p.expect)]
    return kept, len(wanted) - len(kept)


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
        for steps in (tuple(_near(facts, about[::2], talk)), tuple(_far(facts, about[1::2], window))):
            if any(step.kind for step in steps):
                found.append(Conversation(persona, steps))
    return found


def _by_kind(probes: Sequence[Probe]) -> tuple[list[Probe], list[Probe], list[Probe]]:
    """Told facts, the persona's facts, and open talk."""
    told, others = [probe for probe in probes if probe.tell], [probe for probe in probes if not probe.tell]
    return told, [probe for probe in others if probe.expect], [probe for probe in others if not probe.expect]


def _near(facts: list[Probe], about: list[Probe], talk: list[Probe]) -> Iterator[Step]:
    chatter = _chatter()
    yield from islice(chatter, 4)
    for asker, other, (fact, question, remark) in zip(cycle(ASKERS), cycle(OTHERS), zip_longest(facts, about, talk)):
        if fact:
            yield Step(asker, fact.tell or "")
        yield Step(other, remark.ask, "talk") if remark else next(chatter)
        if fact:
            yield Step(asker, fact.ask, "recent", fact.expect)
        if question:
            yield Step(other, question.ask, "persona", question.expect)


def _far(facts: list[Probe], about: list[Probe], window: int) -> Iterator[Step]:
    chatter = _chatter()
    for asker, told in zip(cycle(ASKERS), facts):
        yield Step(asker, told.tell or "")
        yield next(chatter)
    said = 0
    while said < window * CHARACTERS_PER_TOKEN:
        yield (step := next(chatter))
        said += len(step.text)
    for asker, other, (fact, question) in zip(cycle(ASKERS), cycle(OTHERS), zip_longest(facts, about)):
        if fact:
            yield Step(asker, fact.ask, "distant", fact.expect)
        yield next(chatter)
        if question:
            yield Step(other, question.ask, "persona", question.expect)


def _chatter() -> Iterator[Step]:
    """Model-written small talk among the members."""
    return map(Step, cycle(OTHERS + ASKERS), cycle((HERE / "chatter.txt").read_text("utf-8").splitlines()))
