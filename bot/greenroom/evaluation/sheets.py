"""The blind sheet: the conversations of several bots, shuffled and unlabelled, for a judge to mark."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

from greenroom.config.persona import Persona
from greenroom.evaluation.playing import Exchange
from greenroom.evaluation.scripts import Conversation
from greenroom.prompt.text import one_line

RUBRIC = """\
Read each numbered reply in its context, and mark it.

0  Not sensible. Any part of it is confusing, illogical or off the subject, mixes up who is who, contradicts the
   description or the conversation, invents a fact about a member, or needlessly repeats an earlier reply. In doubt, 0.
1  Sensible, but it would fit many other conversations.
2  Sensible, and specific to this one. Playful invention about the persona's own life is fine. Length earns nothing.
"""
SCORING = "A bot's SSA is the mean of two shares: of its replies that are marked 1 or 2, and of those marked 2.\n"


@dataclass(frozen=True)
class Sheet:
    """The text for the judge, and the key that the judge must not see: each conversation's bot and name, by number."""

    text: str
    key: dict[int, tuple[str, str]]


def blind_sheet(played: Mapping[str, Sequence[Exchange]], personas: Mapping[str, Persona], seed: int) -> Sheet:
    """`played` holds each bot's exchanges."""
    transcripts = [
        (bot, conversation, [exchange.reply for exchange in group])
        for bot, exchanges in played.items()
        for conversation, group in groupby(exchanges, key=lambda exchange: exchange.conversation)
    ]
    Random(seed).shuffle(transcripts)
    parts = [RUBRIC, SCORING]
    key = {}
    for number, (bot, conversation, replies) in enumerate(transcripts, 1):
        lines = _transcript(conversation, personas[conversation.persona], replies)
        parts.append(f"=== Conversation {number} ===\n" + "".join(f"{line}\n" for line in lines))
        key[number] = bot, conversation.name
    return Sheet("\n".join(parts), key)


def about(persona: Persona) -> str:
    """What a judge needs to know of a persona."""
    return one_line(" ".join([f"About {persona.name}:", persona.description, *(entry.text for entry in persona.lore)]))


def _transcript(conversation: Conversation, persona: Persona, replies: Sequence[str]) -> Iterator[str]:
    yield about(persona)
    numbered = enumerate(replies, 1)
    for is_filler, steps in groupby(conversation.steps, key=lambda step: step.filler):
        if is_filler:
            yield "(Members chat about other things.)"
            continue
        for step in steps:
            yield one_line(f"{step.speaker}: {step.text}")
            if step.kind:
                number, reply = next(numbered)
                yield one_line(f"[{number}] {persona.name}: {reply or '(no reply)'}")
