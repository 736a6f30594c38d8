"""The two shipped suites: `tune` is for choosing settings, and `report` is for the published figures.

Each has whole conversations, the guest personas that some of them are with, and probes for any other persona.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from greenroom.config.base import Id, OneOrMore, Section, Text
from greenroom.config.document import Document
from greenroom.config.files import read_text
from greenroom.config.persona import Persona
from greenroom.evaluation.probes import Probe, conversations, read_probes
from greenroom.evaluation.scripts import HERE, OTHERS, Conversation, Fact, Step, chatter, gap
from greenroom.importing.cards import Card, as_persona, card_fields
from greenroom.personas.resolved import ResolvedPersona

SUITES = ("tune", "report")


class Line(Section):
    """A message in a suite's file. An `aside` is stored, but not answered."""

    speaker: Text
    say: Text
    aside: bool = False
    fact: Fact | None = None
    expect: OneOrMore[Text] = ()
    wrong: OneOrMore[Text] = ()


class Gap(Section):
    """The place where other people's talk fills the window."""

    gap: bool


class Script(Section):
    """A conversation in a suite's file."""

    name: Text
    persona: Id
    messages: tuple[Line | Gap, ...]

    def steps(self, window: int) -> Iterator[Step]:
        for message in self.messages:
            if isinstance(message, Gap):
                # A few bystanders say all of it.
                for speaker, step in zip(cycle(OTHERS), gap(chatter(), window)):
                    yield Step(speaker, step.text, filler=True)
            elif message.aside:
                yield Step(message.speaker, message.say)
            else:
                yield Step(message.speaker, message.say, message.fact or "talk", message.expect, message.wrong)


class ScriptFile(Section):
    """A suite's conversations.yaml."""

    conversations: tuple[Script, ...]


@dataclass(frozen=True)
class Suite:
    """One of SUITES."""

    name: str

    def guests(self) -> dict[str, Persona]:
        """Personas that no model was tuned on, by id. Some are character cards, read as `greenroom import` does."""
        folder = HERE / self.name
        found = {path.stem: _document(path).parse(Persona) for path in sorted(folder.glob("personas/*.yaml"))}
        for path in sorted(folder.glob("cards/*.json")):
            fields = card_fields(json.loads(path.read_bytes()))
            values, _ = as_persona(Card.model_validate(fields), fields)
            found[path.stem] = Persona.model_validate(values)
        return found

    def conversations(self, roles: Sequence[ResolvedPersona], window: int) -> list[Conversation]:
        """A persona gets its own scripts. One that has none, or has been rewritten since, gets the probes."""
        scripts = _document(HERE / self.name / "conversations.yaml").parse(ScriptFile).conversations
        personas = {role.id: role.persona for role in roles}
        scripted = [
            Conversation(script.name, script.persona, tuple(script.steps(window)))
            for script in scripts
            if script.persona in personas
        ]
        rewritten = {
            each.persona
            for each in scripted
            if not all(_mentions(personas[each.persona], step.expect) for step in each.steps if step.kind == "persona")
        }
        scripted = [each for each in scripted if each.persona not in rewritten]
        others = {id: persona for id, persona in personas.items() if all(each.persona != id for each in scripted)}
        return scripted + conversations(self._probes_for(others), [*others], window)

    def _probes_for(self, personas: dict[str, Persona]) -> list[Probe]:
        return [
            probe
            for probe in read_probes(HERE / self.name / "probes.yaml")
            if not probe.persona or (probe.persona in personas and _mentions(personas[probe.persona], probe.expect))
        ]


def _mentions(persona: Persona, words: Sequence[str]) -> bool:
    text = persona.model_dump_json().casefold()
    return any(word.casefold() in text for word in words)


def _document(path: Path) -> Document:
    return Document(str(path), read_text(path))
