"""The decoder's operations in plain torch, with no step that waits for the device, so that they can be captured."""

import torch
from torch import Tensor
from torch.nn import functional

from greenroom.engine.adapter import Pairs
from greenroom.engine.cache import PAGE
from greenroom.engine.checkpoint import Checkpoint
from greenroom.engine.decoder import decode


class TensorOperations:
    """Values are [rows, tokens, width]."""

    def __init__(
        self, checkpoint: Checkpoint, window: int, pages: int, device: torch.device, dtype: torch.dtype
    ) -> None:
        self._shape = shape = checkpoint.shape
        self._weights: dict[str, tuple[Tensor, Tensor | None]] = {}
        for name in (*shape.matrices(), *shape.norms(), "tokens", *(() if shape.llama else ("positions",))):
            # GPT-2's logits are near -100, where half precision is too coarse.
            kind = torch.float32 if name in ("final", "head") else dtype
            weight, bias = checkpoint.read(name)
            self._weights[name] = weight.to(device, kind), None if bias is None else bias.to(device, kind)
        self._rotations = shape.rotations(window).to(device, dtype)
        self._places = torch.arange(pages * PAGE, device=device)
        # Every page is cleared before its first use, so a CPU supplies the memory only as it is needed.
        size = (shape.layers, pages, PAGE, 2 * shape.kv_heads, shape.head_size)
        self.cache = torch.empty(size, dtype=dtype, device=device)

    def forward(self, ids: Tensor, positions: Tensor, slots: Tensor, tables: Tensor, adapter: Pairs) -> Tensor:
        """Logits of each row's last token. `slots` say where in the cache each token goes; `tables` list pages."""
        shape = self._shape
        x = functional.embedding(ids, self._weights["tokens"][0])
        if shape.llama:
            self._cosines, self._sines = self._rotations[positions].unsqueeze(2).unbind(3)
        else:
            x = x + functional.embedding(positions, self._weights["positions"][0])
        unseen = self._places[: tables.shape[1] * PAGE] > positions[..., None]
        mask = torch.zeros_like(unseen, dtype=x.dtype).masked_fill_(unseen, -torch.inf)
        self._mask = mask.repeat(1, shape.heads // shape.kv_heads, 1).unsqueeze(1)
        self._slots, self._tables = slots.flatten(), tables.flatten()
        self._adapter = adapter
        return decode(self, shape, x, adapter)[:, 0]

    def norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self._weights[name]
        if self._shape.llama:
            return functional.rms_norm(x.to(weight.dtype), weight.shape, weight, self._shape.epsilon)
        return functional.layer_norm(x.to(weight.dtype), weight.shape, weight, bias, self._shape.epsilon)

    def linear(self, x: Tensor, name: str, onto: Tensor | None = None) -> Tensor:
        layer, _, side = name.rpartition(".")
        weight, bias = (self._adapter[layer][side == "b"], None) if side in ("a", "b") else self._weights[name]
        result = functional.linear(x, weight, bias)
        return result if onto is None else result.add_(onto)

    def rotate(self, qkv: Tensor, layer: int) -> Tensor:
        shape = self._shape
        turned = qkv.unflatten(2, (-1, shape.head_size))[:, :, : shape.heads + shape.kv_heads]
        if shape.head_norm:
            for part, name in zip(turned.split([shape.heads, shape.kv_heads], 2), ("query", "key"), strict=True):
                part.copy_(self.norm(part, f"{layer}.{name}"))
        low, high = turned.chunk(2, 3)
        cosines, sines = self._cosines, self._sines
        turned.copy_(torch.cat([low * cosines - high * sines, high * cosines + low * sines], 3))
        return qkv

    def attend(self, qkv: Tensor, layer: int) -> Tensor:
        shape, cache = self._shape, self.cache[layer]
        rows, tokens, _ = qkv.shape
        queries, new = qkv.unflatten(2, (-1, shape.head_size)).split([shape.heads, 2 * shape.kv_heads], 2)
        cache.flatten(0, 1).index_copy_(0, self._slots, new.flatten(0, 1))
        seen = cache.index_select(0, self._tables).view(rows, -1, 2 * shape.kv_heads, shape.head_size)
        keys, values = seen.transpose(1, 2).chunk(2, 1)
        # The query heads that share a key head are stacked as if they were more tokens.
        queries = queries.transpose(1, 2).reshape(rows, shape.kv_heads, -1, shape.head_size)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, self._mask)
        return mixed.reshape(rows, shape.heads, tokens, shape.head_size).transpose(1, 2).flatten(2)

    def gelu(self, x: Tensor) -> Tensor:
        return functional.gelu(x, approximate="tanh")

    def gated_silu(self, x: Tensor) -> Tensor:
        gate, up = x.chunk(2, 2)
        return functional.silu(gate) * up

    def scored(self, x: Tensor) -> Tensor:
        return x[:, -1:]
