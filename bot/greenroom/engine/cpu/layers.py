"""Kernels for everything but attention. Each does one task of a stage: see `program.py` for the records."""

from typing import Any

import numpy as np

from greenroom.engine.cpu.blocks import BLOCK_BYTES, SCALES_AT, SIDE, multiply
from greenroom.engine.cpu.primitives import Pointer, exp, f32, floats, kernel, shorts, to_shorts

LINEAR_ROWS = 48  # in one task: their sums stay in the first-level cache


@kernel
def linear(model: Any, stage: Any, rows: int, task: int, scratch: int) -> None:
    """64 outputs for up to LINEAR_ROWS rows, from the integers that the stage before left."""
    tiles, blocks = (stage.outputs + SIDE - 1) // SIDE, stage.inputs // SIDE
    first, tile = task // tiles * LINEAR_ROWS, task % tiles
    count = min(LINEAR_ROWS, rows - first)
    totals = floats(scratch, 0)
    for at in range(count * SIDE):
        totals[at] = 0
    for n in range(blocks):
        block = stage.weights + (tile * blocks + n) * BLOCK_BYTES
        x = model.integers + 2 * (first * stage.inputs + n * SIDE)
        multiply(count, x, stage.inputs, scratch, SIDE, block, block + SCALES_AT, block + BLOCK_BYTES)
    bias, columns = floats(stage.bias, tile * SIDE), min(SIDE, stage.outputs - tile * SIDE)
    for row in range(count):
        unit, shift = floats(model.units, first)[row], floats(model.shifts, first)[row]
        totals = floats(scratch, row * SIDE)
        target = floats(stage.target, (first + row) * stage.outputs + tile * SIDE)
        if stage.adds:
            for at in range(columns):
                target[at] += totals[at] * unit + bias[at]
        else:
            for at in range(columns):
                target[at] = totals[at] * unit + bias[at] + shift


@kernel
def hand_on(model: Any, stage: Any, values: Pointer, row: int) -> None:
    """Leaves a row as integers for the next linear stage, with the shift that all its outputs share."""
    count, shift = stage.outputs, f32(0)
    floats(model.units, 0)[row] = to_shorts(values, shorts(model.integers, row * count), count)
    if stage.bias:
        for at in range(count):
            shift += values[at] * floats(stage.bias, 0)[at]
    floats(model.shifts, 0)[row] = shift


@kernel
def normalise(model: Any, x: Pointer, target: Pointer, weights: int, count: int) -> None:
    """Layer norm, or RMS norm for the Llama family. The bias follows the weights."""
    mean, square = f32(0), f32(0)
    if not model.llama:
        for at in range(count):
            mean += x[at]
        mean /= f32(count)
    for at in range(count):
        square += (x[at] - mean) * (x[at] - mean)
    scale = f32(1) / np.sqrt(square / f32(count) + model.epsilon)
    weight, bias = floats(weights, 0), floats(weights, count)
    for at in range(count):
        target[at] = (x[at] - mean) * scale * weight[at] + bias[at]


@kernel
def gelu(x: Pointer, target: Pointer, count: int) -> None:
    for at in range(count):  # the tanh form, written as a sigmoid
        target[at] = x[at] / (f32(1) + exp(-x[at] * (f32(1.5957691216) + f32(0.0713548163) * x[at] * x[at])))


@kernel
def gated_silu(x: Pointer, target: Pointer, count: int) -> None:
    for at in range(count):
        target[at] = x[at] / (f32(1) + exp(-x[at])) * x[count + at]


@kernel
def rotate(model: Any, stage: Any, row: int, position: int, scratch: int) -> None:
    size, half = model.head_size, model.head_size // 2
    cosines, sines = floats(model.rotations, position * size), floats(model.rotations, position * size + half)
    before = floats(scratch, 0)
    for head in range(model.heads + model.kv_heads):
        x = floats(stage.source, row * stage.inputs + head * size)
        if stage.weights:
            normalise(model, x, before, stage.weights if head < model.heads else stage.bias, size)
        else:
            for at in range(size):
                before[at] = x[at]
        for at in range(half):
            x[at] = before[at] * cosines[at] - before[half + at] * sines[at]
            x[half + at] = before[half + at] * cosines[at] + before[at] * sines[at]
