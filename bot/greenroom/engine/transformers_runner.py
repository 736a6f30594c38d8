"""Any architecture on any device, through transformers' own forward pass. Also the tests' reference."""

import inspect
from contextlib import ExitStack
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor

from greenroom.engine.adapter import Pairs, loader
from greenroom.engine.runner import Feed
from greenroom.engine.sampler import Sampler

_Hooks = tuple[tuple[torch.nn.Module, Any], ...]


class _Sequence:
    def __init__(self, device: torch.device, variant: object) -> None:
        self.length, self.variant = 0, variant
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
        self.sampler = Sampler()
        self._model = model.eval()
        self._adapted = loader(self._hooks_for)
        accepted = inspect.signature(model.forward).parameters
        self._last_only = {"logits_to_keep": 1} if "logits_to_keep" in accepted else {}
        self._cache_name = next((name for name in ("cache", "cache_params") if name in accepted), "past_key_values")

    def open(self, prompt: tuple[int, ...], rows: int, new_tokens: int, adapter: str = "") -> _Sequence:
        return _Sequence(self._model.device, self._adapted(adapter) if adapter else None)

    def forward(self, feeds: list[Feed]) -> Tensor:
        with ExitStack() as hooks:
            for layer, hook in cast(_Hooks, feeds[0].sequence.variant or ()):
                hooks.enter_context(layer.register_forward_hook(hook))
            return self._forward(feeds)

    def _hooks_for(self, pairs: Pairs) -> _Hooks:
        layers, hooks = dict(self._model.named_modules()), []
        for name, (down, up) in pairs.items():
            if sorted(layers[name].weight.shape) != sorted((len(up), down.shape[1])):
                raise ValueError(f"its layer {name} is for a model of another size")
            hooks.append((layers[name], partial(_add, down.to(layers[name].weight), up.to(layers[name].weight))))
        return tuple(hooks)

    def _forward(self, feeds: list[Feed]) -> Tensor:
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


def _add(down: Tensor, up: Tensor, _layer: object, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return output + inputs[0] @ down.T @ up.T
