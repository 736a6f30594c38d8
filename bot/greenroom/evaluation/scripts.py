"""Scripted conversations. Only the members' side is written, and the bot supplies the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Literal

HERE = Path(__file__).parent
ASKERS = ("Mira", "Omar", "Tess", "Felix")
OTHERS = ("Noor", "Jake", "Lena")
CHARACTERS_PER_TOKEN = 4  # With the speakers' names, this many characters for each token overfill a window.

Fact = Literal["persona", "recent", "distant", "corrected", "similar", "negation", "false-premise", "untold"]
Kind = Fact | Literal["talk"]


@dataclass(frozen=True)
class Step:
    """One message. A right answer has one of the `expect` words, and none of the `wrong` ones."""

    speaker: str
    text: str
    kind: Kind | None = None  # None if it is not addressed to the bot
    expect: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    filler: bool = False  # It is only there to fill the window.


@dataclass(frozen=True)
class Conversation:
    """The messages for one persona, in a channel of their own."""

    name: str
    persona: str
    steps: tuple[Step, ...]


def chatter() -> Iterator[Step]:
    """Endless model-written small talk among the members."""
    lines = (HERE / "chatter.txt").read_text("utf-8").splitlines()
    for speaker, text in zip(cycle(OTHERS + ASKERS), cycle(lines)):
        yield Step(speaker, text, filler=True)


def gap(small_talk: Iterator[Step], window: int) -> Iterator[Step]:
    """Enough of the small talk to push all that came before it out of the window."""
    characters = 0
    while characters < window * CHARACTERS_PER_TOKEN:
        step = next(small_talk)
        characters += len(step.text)
        yield step
