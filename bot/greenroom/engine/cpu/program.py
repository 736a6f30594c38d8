"""The decoder, recorded once as a list of stages: the CPU's counterpart of a CUDA graph.

A step is then one call into compiled code, with no Python and no thread wake-ups between its kernels.
"""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.engine.decoder import decode
from greenroom.engine.shape import Shape

NORM, GELU, GATED_SILU, ROUND, LINEAR, ROTATE, REMEMBER, ATTEND = range(8)

# Addresses and sizes. `scored` stages work on the scored tokens only, which come first in a step.
STAGE = np.dtype(
    [(name, np.int64) for name in ("kind", "scored", "source", "inputs", "target", "outputs")]
    + [(name, np.int64) for name in ("weights", "bias", "adds", "layer")]
)
MODEL = np.dtype(
    [(name, np.int64) for name in ("llama", "layers", "heads", "kv_heads", "head_size")]
    + [(name, np.int64) for name in ("cache", "rotations", "ones", "integers", "units", "shifts")]
    + [("epsilon", np.float32)],
    align=True,
)


def aligned(*shape: int, dtype: type = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line. The system supplies their memory only as it is touched."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def record(dtype: np.dtype[Any], **fields: float) -> NDArray[Any]:
    return np.array([tuple(fields.get(name, 0) for name in dtype.names or ())], dtype)


@dataclass(frozen=True)
class Value:
    address: int  # 0: the integers that are waiting for a linear stage
    width: int
    scored: bool = False


class Program:
    """Supplies the decoder's operations by writing down a stage for each."""

    def __init__(
        self,
        shape: Shape,
        weights: dict[str, NDArray[Any]],
        buffers: dict[str, NDArray[Any]],
        adapted: Container[str] = (),
    ) -> None:
        """`buffers` holds "x" and "head", and gains whatever else is needed. Programs can share it."""
        self._shape, self._weights, self._matrices, self._buffers = shape, weights, shape.matrices(), buffers
        self._stages: list[NDArray[Any]] = []
        decode(self, shape, self._buffer("x", shape.hidden_size), adapted)
        self.stages = np.concatenate(self._stages)

    def norm(self, x: Value, name: str) -> Value:
        shift = self._address("final.shift") if name == "final" else 0
        return self._add(NORM, x, Value(0, x.width), weights=self._address(name), bias=shift)

    def linear(self, x: Value, name: str, onto: Value | None = None) -> Value:
        if x.address:
            x = self._add(ROUND, x, Value(0, x.width))
        if name.endswith(".a"):
            rank = len(self._weights[f"{name}.bias"])
            target = self._buffer(f"rank {rank}", rank)
        else:
            target = onto or self._buffer(name.rpartition(".")[2], self._matrices[name][0])
        weights, bias = self._address(name), self._address(f"{name}.bias")
        return self._add(LINEAR, x, target, weights=weights, bias=bias, adds=onto is not None)

    def rotate(self, qkv: Value, layer: int) -> Value:
        query, key = (self._address(f"{layer}.{name}") if self._shape.head_norm else 0 for name in ("query", "key"))
        return self._add(ROTATE, qkv, qkv, weights=query, bias=key)

    def attend(self, qkv: Value, layer: int) -> Value:
        cache = {"layer": layer, "weights": self._address(f"{layer}.cache")}
        self._add(REMEMBER, qkv, qkv, **cache)
        return self._add(ATTEND, qkv, self._buffer("attended", self._shape.heads * self._shape.head_size), **cache)

    def gelu(self, x: Value) -> Value:
        return self._add(GELU, x, Value(0, x.width))

    def gated_silu(self, x: Value) -> Value:
        return self._add(GATED_SILU, x, Value(0, x.width // 2))

    def scored(self, x: Value) -> Value:
        return replace(x, scored=True)

    def _add(self, kind: int, source: Value, target: Value, **more: int) -> Value:
        sizes = {"source": source.address, "inputs": source.width, "target": target.address, "outputs": target.width}
        self._stages.append(record(STAGE, kind=kind, scored=source.scored, **sizes, **more))
        return replace(target, scored=source.scored)

    def _buffer(self, name: str, width: int) -> Value:
        if name not in self._buffers:
            self._buffers[name] = aligned(len(self._buffers["x"]), width)
        return Value(self._buffers[name].ctypes.data, width)

    def _address(self, name: str) -> int:
        return self._weights[name].ctypes.data
