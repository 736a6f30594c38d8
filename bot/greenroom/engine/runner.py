"""What the decoding loop asks of a model."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from greenroom.engine.sampler import Sampler

BATCH_ROWS = 64  # the most rows, and
CHUNK = 256  # the most prompt tokens, that one step reads


class Sequence(Protocol):
    """The cached state of one request: one row at first, then one for each beam or candidate, all equally long."""

    length: int
    variant: object  # what the runner made of its adapter, if it has one

    def reorder(self, parents: list[int]) -> None:
        """Row i becomes a copy of row parents[i]. This forks, reorders and drops rows."""

    def free(self) -> None: ...


@dataclass
class Feed:
    sequence: Sequence
    tokens: list[list[int]]  # for each row
    scored: bool  # false for a piece of a prompt other than its last


class Runner(Protocol):
    remembers: bool  # whether it keeps what it read after a sequence is freed
    shared_chunk: int  # prompt tokens that a step can take on without stalling the replies in it

    @property
    def sampler(self) -> Sampler: ...

    def open(self, prompt: tuple[int, ...], rows: int, new_tokens: int, adapter: str = "") -> Sequence | None:
        """A sequence that may already hold the start of the prompt, but never all of it. None: no room just now."""

    def forward(self, feeds: list[Feed]) -> Tensor:
        """Float32 logits, [rows of the scored feeds, vocabulary]. The caller may change them, until the next call.

        The feeds are all of one variant.
        """


def upload(values: object, dtype: type, device: torch.device) -> Tensor:
    """Copies from the host without waiting for the work that is queued on a GPU."""
    tensor = torch.from_numpy(np.array(values, dtype))  # several times faster than torch.tensor
    return tensor if device.type == "cpu" else tensor.to(device, non_blocking=device.type == "cuda")
