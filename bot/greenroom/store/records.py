"""What the store hands out: plain values, usable on any thread."""

from typing import NamedTuple


class Channel(NamedTuple):
    persona: str | None = None
    preset: str | None = None


class Turn(NamedTuple):
    id: int
    channel: str
    speaker: str
    text: str
    persona: str | None
