"""What the bot and its worker say to each other: pickles, each after its length, over the worker's own pipes."""

import pickle
import struct
from dataclasses import dataclass
from typing import Any

HEADER = struct.Struct("!I")


@dataclass(frozen=True)
class Submit:
    id: int
    request: Any  # a Request for a language model, and one of the next two for the reviewer


@dataclass(frozen=True)
class Similarity:
    """How close each of the rows is to each of the columns. The scores come back one row after another."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Abuse:
    text: str
    story: bool


@dataclass(frozen=True)
class Scores:
    id: int
    values: list[float]


@dataclass(frozen=True)
class Cancel:
    id: int


@dataclass(frozen=True)
class ReadAhead:
    channel: str
    prompts: list[tuple[int, ...]]
    model: str = ""
    adapter: str = ""


Command = Submit | Cancel | ReadAhead


@dataclass(frozen=True)
class Loading:
    """The files are on disk. From here on, a long silence is a hang."""


@dataclass(frozen=True)
class Ready:
    where: str


@dataclass(frozen=True)
class CannotLoad:
    reason: str


def pack(message: object) -> bytes:
    body = pickle.dumps(message)
    return HEADER.pack(len(body)) + body
