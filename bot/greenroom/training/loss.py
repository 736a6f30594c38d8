"""The language-modelling loss, with logits computed only where there is a label."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from greenroom.training.rows import UNLABELLED


class LabelledHead(nn.Module):
    """Stands in for a model's output layer, and gives logits for the `wanted` positions alone.

    GPT-2's logits are near -100, which is too coarse in bfloat16. So only the differences from the mean state and the
    mean weight are multiplied in that, and the rest is added in float32.
    """

    wanted: Tensor

    def __init__(self, head: nn.Linear) -> None:
        super().__init__()
        self.head = head
        self._centred: tuple[Tensor, Tensor] | None = None

    def forward(self, hidden: Tensor) -> Tensor:
        states = hidden[self.wanted].float()
        state_mean = states.mean(0).detach()
        row_mean, centred_weight = self._centred_weight()
        differences = functional.linear(states - state_mean, centred_weight).float()
        with torch.autocast(hidden.device.type, enabled=False):
            logits = differences.add_(functional.linear(state_mean, self.head.weight, self.head.bias))
            return logits.add_((states - state_mean) @ row_mean[:, None])

    def _centred_weight(self) -> tuple[Tensor, Tensor]:
        """The mean row, and the rows less that. A frozen head's are worked out once."""
        weight = self.head.weight
        if self._centred and not weight.requires_grad:
            return self._centred
        row_mean = weight.mean(0).detach()
        centred = weight - row_mean
        if torch.is_autocast_enabled(weight.device.type):
            centred = centred.to(torch.get_autocast_dtype(weight.device.type))
        self._centred = row_mean, centred
        return self._centred


class SummedLoss:
    """The sum of a batch's losses, for one model."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._head = LabelledHead(model.get_output_embeddings())

    def __call__(self, batch: dict[str, Tensor]) -> Tensor:
        targets = functional.pad(batch["labels"][:, 1:], (0, 1), value=UNLABELLED)
        wanted = targets != UNLABELLED
        self._head.wanted = wanted
        # The model's own forward pass is kept, since some models scale or cap what their head gives.
        self._model.set_output_embeddings(self._head)
        try:
            output = self._model(input_ids=batch["input_ids"], position_ids=batch["position_ids"], use_cache=False)
        finally:
            self._model.set_output_embeddings(self._head.head)
        return functional.cross_entropy(output.logits, targets[wanted], reduction="sum")
