"""The three ways in which decoding ranks a row of scores. A device may supply faster ones."""

import torch
from torch import Tensor


class Sampler:
    """Tensors are [rows, vocabulary], and settings are [rows, 1]. Nothing here waits for a GPU."""

    def top(self, keys: Tensor, count: int) -> Tensor:
        """The ids of the largest keys, best first."""
        return keys.topk(count).indices

    def trim(self, scores: Tensor, keys: Tensor, weights: Tensor | None, amount: Tensor, at_least: int) -> None:
        """Keeps tokens, largest key first, until their weights (1 each by default) reach `amount`; masks the rest.

        Ties with the last token kept survive.
        """
        ranked, order = keys.sort(descending=True)
        last = amount - 1 if weights is None else (weights.gather(1, order).cumsum(1) < amount).sum(1, keepdim=True)
        floor = ranked.gather(1, last.clamp(at_least - 1, keys.shape[1] - 1).long())
        scores.masked_fill_(keys < floor, -torch.inf)

    def draw(self, weights: Tensor, fractions: Tensor) -> Tensor:
        """The id at which each row's running sum passes that fraction of its total."""
        # Whole numbers, because a parallel sum of floats can rise at a token of no weight.
        sums = (weights.nan_to_num(0) * 2.0**40).long().cumsum(1)
        total = sums[:, -1:]
        target = torch.minimum((fractions * total).long(), total - 1)
        return torch.searchsorted(sums, target, right=True)
