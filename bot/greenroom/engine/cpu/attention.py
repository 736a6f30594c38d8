"""Kernels for attention over the int8 cache.

A page holds, for each layer and key/value head, the blocks of its keys (inputs are channels, outputs are tokens) and
then those of its values (inputs are tokens, outputs are channels). Either way there is one scale for each token.
"""

from typing import Any

import numpy as np

from greenroom.engine.cpu.blocks import BLOCK_BYTES, SCALES_AT, SIDE, multiply
from greenroom.engine.cpu.primitives import (
    exp,
    f32,
    floats,
    from_bits,
    kernel,
    larger,
    peak,
    shorts,
    signed_bytes,
    to_bits,
    to_shorts,
)

KEYS, VALUES = 0, 1


@kernel
def _blocks(model: Any, layer: int, head: int, page: int, part: int) -> int:
    place = ((page * model.layers + layer) * model.kv_heads + head) * 2 + part
    address: int = model.cache + place * (model.head_size // SIDE) * BLOCK_BYTES
    return address


@kernel
def _channels(model: Any, stage: Any, head: int, part: int) -> tuple[Any, Any]:
    """Each channel's shift and scale: the cache holds (x - shift) / scale."""
    at = (part * model.kv_heads + head) * 2 * model.head_size
    return floats(stage.weights, at), floats(stage.weights, at + model.head_size)


@kernel
def remember(model: Any, stage: Any, tokens: Any, tables: Any, task: int, scratch: int) -> None:
    """Writes one head's keys, or its values, for every token of the step."""
    head, part, size = task // 2, task % 2, model.head_size
    rounded, x = signed_bytes(scratch, 0), floats(scratch, size)
    shifts, scales = _channels(model, stage, head, part)
    for row in range(len(tokens)):
        position, table = tokens[row, 0], tokens[row, 1]
        source = floats(stage.source, row * stage.inputs + (model.heads + part * model.kv_heads + head) * size)
        for at in range(size):
            x[at] = (source[at] - shifts[at]) / scales[at]
        scale = (to_bits(peak(x, size) / f32(127)) >> 16) + 1  # rounded up to a bfloat16
        inverse = f32(1) / from_bits(np.int32(scale << 16))
        for at in range(size):
            rounded[at] = np.int32(np.rint(x[at] * inverse))
        first, slot = _blocks(model, stage.layer, head, tables[table, position // SIDE], part), position % SIDE
        for n in range(size // SIDE):
            block = first + n * BLOCK_BYTES
            shorts(block + SCALES_AT, 0)[slot] = scale
            if part == KEYS:
                for pair in range(SIDE // 2):
                    shorts(block, slot)[pair * SIDE] = shorts(scratch + n * SIDE, 0)[pair]
            else:
                for at in range(SIDE):
                    signed_bytes(block, slot // 2 * 2 * SIDE + slot % 2)[2 * at] = rounded[n * SIDE + at]


@kernel
def attend(model: Any, stage: Any, tokens: Any, tables: Any, first: int, count: int, head: int, scratch: int) -> None:
    """`count` consecutive tokens of one sequence, for all the query heads that share a key/value head."""
    size, group = model.head_size, model.heads // model.kv_heads
    position, table = tokens[first, 0], tables[tokens[first, 1]]
    rows, pages = count * group, (position + count + SIDE - 1) // SIDE
    stride = pages * SIDE + 32  # padded, or the rows would compete for the same cache lines

    scores = scratch  # float [rows, stride]
    mixed = scores + 4 * rows * stride  # float [rows, size]
    value_scales = mixed + 4 * rows * size  # float [stride]
    weights = value_scales + 4 * stride  # int16 [rows, stride]
    queries = weights + 2 * rows * stride  # int16 [rows, size]
    units = floats(queries + 2 * rows * size, 0)  # float [rows]

    (_, scales), scaled = _channels(model, stage, head, KEYS), floats(mixed, 0)
    for row in range(rows):
        query = floats(stage.source, (first + row // group) * stage.inputs + (head * group + row % group) * size)
        for at in range(size):
            scaled[at] = query[at] * scales[at]
        units[row] = to_shorts(scaled, shorts(queries, row * size), size) / np.sqrt(f32(size))
    for at in range(rows * (stride + size)):
        floats(scores, 0)[at] = 0
    for page in range(pages):
        keys = _blocks(model, stage.layer, head, table[page], KEYS)
        last = page == pages - 1
        following = _blocks(model, stage.layer, head, table[0 if last else page + 1], VALUES if last else KEYS)
        for n in range(size // SIDE):
            block, totals = keys + n * BLOCK_BYTES, scores + 4 * page * SIDE
            ahead = following + n * BLOCK_BYTES
            multiply(rows, queries + 2 * n * SIDE, size, totals, stride, block, block + SCALES_AT, ahead)
    for page in range(pages):
        halves = shorts(_blocks(model, stage.layer, head, table[page], VALUES) + SCALES_AT, 0)
        for at in range(SIDE):
            floats(value_scales, page * SIDE)[at] = from_bits(np.int32(halves[at] << 16))

    for row in range(rows):
        seen, integers = position + row // group + 1, shorts(weights, row * stride)
        units[row] = _softmax(floats(scores, row * stride), units[row], floats(value_scales, 0), integers, seen)
        for at in range(seen, pages * SIDE):
            integers[at] = 0

    for page in range(pages):
        values = _blocks(model, stage.layer, head, table[page], VALUES)
        following = _blocks(model, stage.layer, head, table[min(page + 1, pages - 1)], VALUES)
        for n in range(size // SIDE):
            block, ahead = values + n * BLOCK_BYTES, following + n * BLOCK_BYTES
            multiply(rows, weights + 2 * page * SIDE, stride, mixed + 4 * n * SIDE, size, block, model.ones, ahead)
    shifts, scales = _channels(model, stage, head, VALUES)
    for row in range(rows):
        target = floats(stage.target, (first + row // group) * stage.outputs + (head * group + row % group) * size)
        for at in range(size):
            target[at] = floats(mixed, row * size)[at] * units[row] * scales[at] + shifts[at]


@kernel
def _softmax(scores: Any, unit: Any, value_scales: Any, integers: Any, count: int) -> Any:
    """Probabilities times each value's scale, as integers. Returns what 1 stands for."""
    best, total = scores[0], f32(0)
    for at in range(count):
        best = larger(best, scores[at])
    for at in range(count):
        weight = exp((scores[at] - best) * unit)
        total += weight
        scores[at] = weight * value_scales[at]
    return to_shorts(scores, integers, count) / total
