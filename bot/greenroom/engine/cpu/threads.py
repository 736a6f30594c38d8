"""Running a program on any number of threads.

Each stage is a number of tasks, which threads claim from a counter; a stage begins when all of the last one's tasks
are done. No thread is ever waited for unless it holds a task, so one that wakes late or never costs nothing.
"""

import threading
import time
import weakref
from queue import SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.engine.cpu import attention, layers
from greenroom.engine.cpu.blocks import SIDE
from greenroom.engine.cpu.layers import LINEAR_ROWS
from greenroom.engine.cpu.primitives import fetch_and_add, floats, kernel, read_counter
from greenroom.engine.cpu.program import ATTEND, GATED_SILU, GELU, LINEAR, NORM, REMEMBER, ROTATE, ROUND, aligned

PATIENCE = 1_000_000  # looks at a counter before a waiting thread gives its core away
COUNTER_BYTES = 128  # for each stage: tasks claimed, and on another cache line tasks done


@kernel
def _do(model: Any, stage: Any, tokens: Any, tables: Any, spans: Any, rows: int, task: int, scratch: int) -> None:
    if stage.kind == LINEAR:
        layers.linear(model, stage, rows, task, scratch)
    elif stage.kind == ATTEND:
        head, span = task // len(spans), task % len(spans)
        attention.attend(model, stage, tokens, tables, spans[span, 0], spans[span, 1], head, scratch)
    elif stage.kind == REMEMBER:
        attention.remember(model, stage, tokens, tables, task, scratch)
    elif stage.kind == ROTATE:
        layers.rotate(model, stage, task, tokens[task, 0], scratch)
    else:
        x, result = floats(stage.source, task * stage.inputs), floats(scratch, 0)
        if stage.kind == NORM:
            layers.normalise(model, x, result, stage.weights, stage.outputs)
        elif stage.kind == GELU:
            layers.gelu(x, result, stage.outputs)
        elif stage.kind == GATED_SILU:
            layers.gated_silu(x, result, stage.outputs)
        layers.hand_on(model, stage, x if stage.kind == ROUND else result, task)


@kernel
def work(
    models: Any,
    stages: Any,
    tokens: Any,
    tables: Any,
    spans: Any,
    scored: int,
    counters: Any,
    threads: int,
    scratch: int,
) -> bool:
    """True when the step is done. False if it has waited long for another thread: call it again."""
    model = models[0]
    for number in range(len(stages)):
        stage, claimed = stages[number], np.int64(counters.ctypes.data) + number * COUNTER_BYTES
        done = claimed + COUNTER_BYTES // 2
        tasks = rows = scored if stage.scored else len(tokens)
        if stage.kind == LINEAR:
            tasks = (rows + LINEAR_ROWS - 1) // LINEAR_ROWS * ((stage.outputs + SIDE - 1) // SIDE)
        elif stage.kind == ATTEND:
            tasks = len(spans) * model.kv_heads
        elif stage.kind == REMEMBER:
            tasks = 2 * model.kv_heads
        while read_counter(claimed) < tasks:
            # Long runs first, for the prefetcher; short ones last, so that the threads end together.
            share = max(1, (tasks - read_counter(claimed)) // (2 * threads))
            first = fetch_and_add(claimed, share)
            end = min(first + share, tasks)
            for task in range(first, end):
                _do(model, stage, tokens, tables, spans, rows, task, scratch)
            fetch_and_add(done, max(0, end - first))
        looks = 0
        while read_counter(done) < tasks:
            looks += 1
            if looks > PATIENCE:
                return False
    return True


class ThreadPool:
    """The calling thread and its helpers. Between steps the helpers sleep."""

    def __init__(self, threads: int, scratch_bytes: int) -> None:
        self._scratch = aligned(scratch_bytes, dtype=np.uint8)
        self._inboxes: list[SimpleQueue[tuple[Any, ...] | None]] = [SimpleQueue() for _ in range(threads - 1)]
        for inbox in self._inboxes:
            threading.Thread(target=_help, args=(inbox, aligned(scratch_bytes, dtype=np.uint8)), daemon=True).start()
            weakref.finalize(self, inbox.put, None)

    def run(self, model: NDArray[Any], stages: NDArray[Any], *batch: Any) -> None:
        # New counters for each step, so that a helper that is still in the last one finds nothing left to do there.
        counters = np.zeros(len(stages) * COUNTER_BYTES // 8, np.int64)
        step = (model, stages, *batch, counters, len(self._inboxes) + 1)
        for inbox in self._inboxes:
            inbox.put(step)
        _finish(step, self._scratch.ctypes.data)


def _help(inbox: SimpleQueue[tuple[Any, ...] | None], scratch: NDArray[Any]) -> None:
    address = scratch.ctypes.data
    while step := inbox.get():
        _finish(step, address)


def _finish(step: tuple[Any, ...], scratch: int) -> None:
    arguments: tuple[Any, ...] = (*step, scratch)
    while not work(*arguments):
        time.sleep(1e-5)
