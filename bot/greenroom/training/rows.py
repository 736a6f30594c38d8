"""Examples, split into those to learn from and those to test on, and packed into rows."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.errors import UserError

UNLABELLED = -100  # torch's mark for a token that takes no part in the loss
HELD_OUT_SHARE, HELD_OUT_TOKENS = 0.1, 12_000


class Example(NamedTuple):
    tokens: NDArray[np.int32]
    labelled: NDArray[np.bool_]
    prose: bool = False  # it reads on from the example before

    @classmethod
    def of(cls, tokens: Sequence[int], spans: Sequence[tuple[int, int]], prose: bool = False) -> "Example":
        labelled = np.zeros(len(tokens), np.bool_)
        for start, end in spans:
            labelled[start:end] = True
        return cls(np.array(tokens, np.int32), labelled, prose)


Row = list[Example]  # read in one pass; no example sees another


@dataclass(frozen=True)
class Rows:
    train: list[Row]
    held_out: list[Row]


def arrange(examples: list[Example], width: int, seed: int) -> Rows:
    train, held_out = _split(examples, random.Random(seed))
    return Rows(_pack(train, width, seed), _pack(held_out, width, seed))


def _split(examples: list[Example], chance: random.Random) -> tuple[list[Example], list[Example]]:
    """A copy of what is held out is not trained on either."""
    distinct = {example.tokens.tobytes(): example for example in examples}
    if len(distinct) < 2:
        raise UserError("There is too little here to learn from and to test on. Give a page or more.")
    wanted, held = min(HELD_OUT_TOKENS, HELD_OUT_SHARE * sum(len(e.tokens) for e in distinct.values())), {}
    for key in chance.sample([*distinct], len(distinct) - 1):
        held[key] = distinct[key]
        if (wanted := wanted - len(held[key].tokens)) <= 0:
            break
    return [example for example in examples if example.tokens.tobytes() not in held], [*held.values()]


def _pack(examples: list[Example], width: int, seed: int) -> list[Row]:
    """Prose runs on in blocks. Conversations share a row while they fit, so that nothing is spent on padding."""
    rows: list[Row] = []
    used = width
    dialogues = [example for example in examples if not example.prose]
    for example in random.Random(seed).sample(dialogues, len(dialogues)):
        if used + len(example.tokens) > width:
            rows.append([])
            used = 0
        rows[-1].append(example)
        used += len(example.tokens)
    if prose := [example.tokens for example in examples if example.prose]:
        stream = np.concatenate(prose)
        blocks = np.array_split(stream, -(-len(stream) // width))
        rows += [[Example(block, np.ones(len(block), np.bool_))] for block in blocks]
    return rows


def collate(rows: Sequence[Row]) -> dict[str, NDArray[np.int64]]:
    """Padding is masked by its place, never by its id: that is often the EOS's, which must keep its label."""
    width = max(sum(len(example.tokens) for example in row) for row in rows)
    tokens, positions = np.zeros((2, len(rows), width), np.int64)
    labels = np.full((len(rows), width), UNLABELLED)
    for at, row in enumerate(rows):
        start = 0
        for example in row:
            place = slice(start, start := start + len(example.tokens))
            # transformers keeps examples apart wherever the positions start again.
            tokens[at, place], positions[at, place] = example.tokens, np.arange(len(example.tokens))
            labels[at, place] = np.where(example.labelled, example.tokens, UNLABELLED)
            labels[at, place.start] = UNLABELLED  # nothing of its own comes before it
    return {"input_ids": tokens, "position_ids": positions, "labels": labels}
