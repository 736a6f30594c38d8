"""Any architecture on any device, through transformers' own forward pass. Also the tests' reference."""

import inspect
from typing import Any

import torch
from torch import Tensor

from greenroom.engine.picker import Picker
from greenroom.engine.runner import Feed


class _Sequence:
    def __init__(self, device: torch.device) -> None:
        self.length = 0
        self.cache: Any = None
        self._device = device

    def reorder(self, parents: list[int]) -> None:
        self.cache.reorder_cache(torch.tensor(parents, device=self._device))

    def free(self) -> None:
        self.cache = None


class TransformersRunner:
    remembers = False
    shared_chunk = 64

    def __init__(self, model: Any) -> None:
        self.picker = Picker()
        self._model = model.eval()
        accepted = inspect.signature(model.forward).parameters
        self._last_only = {"logits_to_keep": 1} if "logits_to_keep" in accepted else {}
        self._cache_name = next((name for name in ("cache", "cache_params") if name in accepted), "past_key_values")

    def open(self, prompt: tuple[int, ...], rows: int, new_tokens: int) -> _Sequence:
        return _Sequence(self._model.device)

    def read(self, feeds: list[Feed]) -> Tensor:
        logits = []
        for feed in feeds:
            sequence = feed.sequence
            assert isinstance(sequence, _Sequence)
            tokens = torch.tensor(feed.tokens, device=self._model.device)
            output = self._model(tokens, use_cache=True, **{self._cache_name: sequence.cache}, **self._last_only)
            sequence.cache = output[self._cache_name]
            sequence.length += tokens.shape[1]
            if feed.scored:
                logits.append(output.logits[:, -1].float())
        return torch.cat(logits) if logits else torch.empty(0)
