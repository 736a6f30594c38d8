"""Rounding a checkpoint to int8 blocks, all in one array that can be saved and read back whole."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from greenroom.engine.adapter import Pairs
from greenroom.engine.checkpoint import Checkpoint
from greenroom.engine.cpu.blocks import BLOCK_BYTES, SCALES_AT, SIDE
from greenroom.engine.cpu.program import aligned
from greenroom.engine.model_files import ModelError
from greenroom.engine.shape import Shape

ROWS_AT_ONCE = 1024  # bounds the memory that packing takes

Parts = dict[str, NDArray[Any]]


def fits_blocks(shape: Shape) -> bool:
    return not any(size % SIDE for size in (shape.hidden_size, shape.intermediate_size, shape.head_size))


def _layout(shape: Shape) -> dict[str, tuple[tuple[int, ...], type]]:
    layout: dict[str, tuple[tuple[int, ...], type]] = {}
    for name, (outputs, inputs) in shape.matrices().items():
        tiles = -(-outputs // SIDE)
        layout[name] = (tiles, inputs // SIDE, BLOCK_BYTES), np.uint8
        layout[f"{name}.bias"] = (tiles * SIDE,), np.float32
    for layer in range(shape.layers):
        layout[f"{layer}.cache"] = (2 * shape.kv_heads, 2, shape.head_size), np.float32
    layout["final.shift"] = (shape.hidden_size,), np.float32
    return layout | {name: ((2, size), np.float32) for name, size in shape.norms().items()}


def packed_bytes(shape: Shape) -> int:
    return sum(math.prod(size) * np.dtype(dtype).itemsize for size, dtype in _layout(shape).values())


class PackedWeights:
    def __init__(self, shape: Shape) -> None:
        self.data = aligned(packed_bytes(shape), dtype=np.uint8)
        self.parts: Parts = {}
        at = 0
        for name, (size, dtype) in _layout(shape).items():
            self.parts[name] = np.ndarray(size, dtype, self.data, at)
            at += self.parts[name].nbytes

    def pack_body(self, checkpoint: Checkpoint) -> None:
        for name in checkpoint.shape.norms():
            weight, bias = checkpoint.read(name)
            self.parts[name][:] = torch.stack([weight, torch.zeros_like(weight) if bias is None else bias]).float()
        for name in checkpoint.shape.matrices():
            if name != "head":
                _pack(self.parts, name, *checkpoint.read(name))

    def fit_cache(self, shape: Shape, window: int, layer: int, qkv: Tensor) -> None:
        """Keys and values are rounded after a shift and a scale for each channel, found from `qkv` on ordinary text."""
        heads = qkv.unflatten(1, (-1, shape.head_size))
        queries, keys, values = heads.split([shape.heads, shape.kv_heads, shape.kv_heads], 1)
        key_mean = keys.mean(0)  # attention is blind to a shift that all keys share
        if shape.llama:  # only a channel that barely turns within the window has a mean
            key_mean *= torch.tensor(shape.frequencies * 2) * window < 0.5
        key_size = (keys - key_mean).square().mean(0)
        query_size = queries.unflatten(1, (shape.kv_heads, -1)).square().mean((0, 2))
        if shape.llama:  # the two channels of a pair turn into each other
            key_size, query_size = (size + size.roll(shape.head_size // 2, 1) for size in (key_size, query_size))
        value_size = values.var(0)
        scales = torch.cat([_balance(key_size, query_size), _balance(value_size, torch.ones_like(value_size))])
        self.parts[f"{layer}.cache"][:] = torch.stack([torch.cat([key_mean, values.mean(0)]), scales], dim=1)

    def pack_head(self, checkpoint: Checkpoint, states: Tensor) -> None:
        """`states` are the head's inputs on ordinary text.

        Both they and the head's rows have a huge part in common, which would magnify rounding errors. So only the
        differences from their means are rounded, and the products of the means are added back exactly.
        """
        weight, bias = checkpoint.read("head")
        pieces = weight.split(ROWS_AT_ONCE)
        mean_row = torch.stack([piece.float().sum(0) for piece in pieces]).sum(0) / len(weight)
        row_size = torch.stack([(piece - mean_row).square().sum(0) for piece in pieces]).sum(0)
        mean, scales = states.mean(0), _balance(states.var(0), row_size)
        self.parts["final"][1] -= mean.numpy()
        self.parts["final"] /= scales.numpy()
        self.parts["final.shift"][:] = mean_row * scales
        exact = torch.cat([piece.float() @ mean for piece in pieces])
        _pack(
            self.parts, "head", weight, exact if bias is None else exact + bias, lambda rows: (rows - mean_row) * scales
        )


def pack_adapter(pairs: Pairs) -> Parts:
    """As two more linear layers each, with the rank padded to whole blocks, so the same kernels serve."""
    parts: Parts = {}
    for name, (down, up) in pairs.items():
        padding = -len(down) % SIDE
        for side, weight in (("a", pad(down, (0, 0, 0, padding))), ("b", pad(up, (0, padding)))):
            outputs, inputs = weight.shape
            parts[f"{name}.{side}"] = aligned(outputs // SIDE, inputs // SIDE, BLOCK_BYTES, dtype=np.uint8)
            parts[f"{name}.{side}.bias"] = aligned(outputs)
            _pack(parts, f"{name}.{side}", weight, None)
    return parts


def _pack(
    parts: Parts, name: str, weight: Tensor, bias: Tensor | None, prepare: Callable[[Tensor], Tensor] = Tensor.float
) -> None:
    if bias is not None:
        parts[f"{name}.bias"][: len(bias)] = bias.float()
    targets = torch.from_numpy(parts[name]).split(ROWS_AT_ONCE // SIDE)
    for rows, target in zip(weight.split(ROWS_AT_ONCE), targets, strict=True):
        tiles, blocks, _ = target.shape
        padded = pad(prepare(rows), (0, 0, 0, -len(rows) % SIDE))
        groups = padded.reshape(tiles, SIDE, blocks, SIDE).transpose(1, 2)  # [tile, block, output, input]
        peaks = groups.abs().amax(3, keepdim=True)
        if not peaks.isfinite().all():
            raise ModelError(f"model.name: the weights of layer {name} hold NaN or infinity. Fetch them again.")
        scales = (peaks / 127).clamp(min=1e-20).bfloat16()
        integers = (groups / scales).round().clamp(-127, 127).to(torch.int8)
        pairs = integers.reshape(tiles, blocks, SIDE, SIDE // 2, 2).transpose(2, 3)
        target[..., :SCALES_AT] = pairs.reshape(tiles, blocks, -1).view(torch.uint8)
        target[..., SCALES_AT:] = scales.reshape(tiles, blocks, SIDE).contiguous().view(torch.uint8)


def _balance(size: Tensor, partner_size: Tensor) -> Tensor:
    """Scales that make two sides of a product equally uneven, given each channel's mean square."""
    size, partner_size = (side + side.median(-1, keepdim=True).values / 100 + 1e-20 for side in (size, partner_size))
    return (size / partner_size) ** 0.25
