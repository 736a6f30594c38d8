"""Attention for training on a CPU in bfloat16, where PyTorch's fused kernel takes a third of each step."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

BLOCKED = "blocked"
MODEL_TYPES = ("gpt2", "llama")  # Their attention has no step beyond these.
BLOCK = 128  # This many queries' scores stay in the processor's cache.


def blocked_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Causal attention as plain matrix products, one block of queries at a time, which skips the masked half.

    The three tensors are [batch, heads, tokens, head size], and the mask is added to the scores.
    """
    if (group := query.shape[1] // key.shape[1]) > 1:
        # Several heads share each key and value.
        key = key.repeat_interleave(group, dim=1)
        value = value.repeat_interleave(group, dim=1)
    # Softmax ignores what all keys share. GPT-2's keys share so much that it would swamp bfloat16's precision.
    key = (key - key.mean(2, keepdim=True).detach()).contiguous()
    value = value.contiguous()
    mask = attention_mask.clamp(min=torch.finfo(query.dtype).min).to(query.dtype)
    outputs = []
    start = 0
    for queries in (query * scaling).split(BLOCK, dim=2):
        end = start + queries.shape[2]
        scores = queries @ key[:, :, :end].mT
        weights = scores.add_(mask[:, :, start:end, :end]).softmax(-1)
        outputs.append((weights @ value[:, :, :end]).transpose(1, 2))
        start = end
    return torch.cat(outputs, dim=1), None


AttentionInterface.register(BLOCKED, blocked_attention)
AttentionMaskInterface.register(BLOCKED, eager_mask)
