"""Fitting a persona and a history into the model's window.

GPT-2's cached keys and values cannot be shifted, so a window that slid by one message would be read afresh for every
reply. History is therefore trimmed in steps, and between two steps each prompt extends the one before.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from greenroom.prompt.layout import NO_DIRECTION, Direction, Layout, Line, Tokens

SHORTEST_LINE = 3  # tokens: a name, a colon and a line break


@dataclass(frozen=True)
class Frame:
    """The parts of a prompt that do not depend on the conversation."""

    persona: str
    opening: Tokens
    was_cut: bool
    examples: tuple[Tokens, ...]
    cue: Tokens
    room: int  # for examples and history together
    notes_room: int
    reply_room: int

    @property
    def example_tokens(self) -> int:
        return sum(map(len, self.examples))


class Budget(NamedTuple):
    persona: int = 0
    examples: int = 0
    history: int = 0
    notes: int = 0
    reply: int = 0


@dataclass(frozen=True)
class Prompt:
    tokens: Tokens
    start: int  # the oldest turn that the next prompt should consider; 0 until history is first trimmed
    budget: Budget = field(default=Budget(), compare=False)


@lru_cache(maxsize=256)
def frame(
    layout: Layout,
    persona: str,
    description: str,
    examples: str,
    reply_room: int,
    has_lore: bool = False,
    direction: Direction = NO_DIRECTION,
) -> Frame:
    """History is promised a third of the window. The persona may take whatever else the reply leaves."""
    window = layout.vocabulary.window
    cue = layout.cue(persona)
    notes_room = window // (8 if has_lore else 16)
    free = window - reply_room - notes_room - len(cue)
    opening, was_cut = layout.opening(persona, description, max(free - window // 3, free // 4), direction)
    room = free - len(opening)
    lines = layout.examples(examples, persona)
    fitting = (line for line, used in zip(lines, accumulate(map(len, lines)), strict=True) if used <= room // 2)
    return Frame(persona, opening, was_cut, tuple(fitting), cue, room, notes_room, reply_room)


def build(layout: Layout, frame: Frame, history: Sequence[Line], start: int = 0, notes: Sequence[str] = ()) -> Prompt:
    """`history` holds the turns from `start` on, and ends with the message to answer."""
    examples, lines, start = _fit(layout, frame, history, start, coming=0)
    asides = _notes(layout, notes, frame.notes_room)
    sizes = (sum(map(len, part)) for part in ([frame.opening, frame.cue], examples, lines, asides))
    tokens = layout.join([with_examples(layout, frame, examples), *lines[:-1], *asides, lines[-1], frame.cue])
    return Prompt(tokens, start, Budget._make((*sizes, frame.reply_room)))


def next_start(layout: Layout, frame: Frame, history: Sequence[Line], start: int) -> int:
    return _fit(layout, frame, history, start, coming=0)[2]


def continuing(layout: Layout, frame: Frame, begun: str) -> Frame:
    """The frame for a reply that has already begun. Of a very long one, the model sees the end."""
    if not begun:
        return frame
    tokens = layout.begun(begun)[-(frame.room // 2) :]
    return replace(frame, cue=frame.cue + tokens, room=frame.room - len(tokens))


def foresee(layout: Layout, frame: Frame, history: Sequence[Line], start: int) -> list[Prompt]:
    """How the next prompt will begin: as things stand and, when a step is near, after it."""
    near = frame.room // 6
    examples, lines, _ = _fit(layout, frame, history, start, coming=0)
    free = frame.room - sum(map(len, [*examples, *lines]))
    # Dropping the examples is a small step, so two steps can be near.
    fits = (_fit(layout, frame, history, start, coming) for coming in (0, min(free + 1, near), near))
    prompts = (
        Prompt(layout.join([with_examples(layout, frame, examples), *lines]), start) for examples, lines, start in fits
    )
    return list(dict.fromkeys(prompts))


def with_examples(layout: Layout, frame: Frame, examples: Sequence[Tokens]) -> Tokens:
    """The opening, with the examples in their place."""
    place = len(frame.opening) - len(layout.after_examples)
    return tuple(chain(frame.opening[:place], *examples, frame.opening[place:]))


def _fit(
    layout: Layout, frame: Frame, history: Sequence[Line], start: int, coming: int
) -> tuple[Sequence[Tokens], list[Tokens], int]:
    """The examples and the lines that fit beside `coming` more tokens; and the new start.

    Where a step lands depends only on the oldest lines, so it is known before the message that causes it.
    """
    limit = min(layout.vocabulary.window // 3, frame.room)
    lines = [layout.turn(line, frame.persona, limit) for line in history]
    used, first = sum(map(len, lines)) + coming, 0
    examples = frame.examples if not start and used + frame.example_tokens <= frame.room else ()
    while used > frame.room and first < len(lines) - 1:
        goal = used - frame.room // 3
        while used > goal and first < len(lines) - 1:
            used -= len(lines[first])
            first += 1
    return examples, lines[first:], min(line.id for line in history[first:]) if first else start


def most_lines(window: int) -> int:
    """More turns than can ever fit, so no more need be fetched."""
    return window // SHORTEST_LINE + 1


def _notes(layout: Layout, notes: Sequence[str], room: int) -> list[Tokens]:
    kept = []
    for note in notes:
        if room >= 8:
            kept.append(layout.note(note, room))
            room -= len(kept[-1])
    return kept
