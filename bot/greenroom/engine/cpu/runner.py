"""The int8 runner. Every token is computed alike whatever shares its step, so batching and caching change nothing."""

import logging
from pathlib import Path
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from greenroom.engine.adapter import Pairs, fuse, loader
from greenroom.engine.cache import Cache, PagedSequence, pages_for
from greenroom.engine.checkpoint import Checkpoint
from greenroom.engine.cpu import disk
from greenroom.engine.cpu.blocks import BLOCK_BYTES, SIDE
from greenroom.engine.cpu.layers import LINEAR_ROWS
from greenroom.engine.cpu.program import MODEL, REMEMBER, Program, aligned, record
from greenroom.engine.cpu.sampler import CpuSampler
from greenroom.engine.cpu.threads import ThreadPool
from greenroom.engine.cpu.weights import PackedWeights, pack_adapter
from greenroom.engine.runner import BATCH_ROWS, CHUNK, Feed
from greenroom.engine.shape import Shape
from greenroom.engine.vocabulary import Vocabulary

log = logging.getLogger(__name__)

QUERY_ROWS = 24  # that attend together
BFLOAT16_ONE = 0x3F80


def page_bytes(shape: Shape) -> int:
    return shape.layers * shape.kv_heads * 2 * (shape.head_size // SIDE) * BLOCK_BYTES


class CpuRunner:
    remembers = True
    shared_chunk = 96

    def __init__(self, checkpoint: Checkpoint, vocabulary: Vocabulary, pages: int, threads: int, saved: Path) -> None:
        self.sampler = CpuSampler()
        self._shape = shape = checkpoint.shape
        self._embeddings = checkpoint.rows_of("tokens")
        self._positions = None if shape.llama else checkpoint.read("positions")[0].float().numpy().copy()
        self._weights = PackedWeights(shape)
        self._buffers = {
            "x": aligned(CHUNK + BATCH_ROWS, shape.hidden_size),
            "head": aligned(BATCH_ROWS, shape.vocabulary),
        }
        self._program = Program(shape, self._weights.parts, self._buffers)
        self._adapted = loader(self._program_with)
        self._pages = aligned(pages, page_bytes(shape), dtype=np.uint8)
        self._cache = Cache(pages, self._copy_page)

        widest = max(inputs for _, inputs in shape.matrices().values())
        self._arrays = {
            "cache": self._pages,
            "rotations": shape.rotations(vocabulary.window).numpy(),
            "ones": np.full(SIDE, BFLOAT16_ONE, np.int16),
            "integers": aligned((CHUNK + BATCH_ROWS) * widest, dtype=np.int16),
            "units": aligned(CHUNK + BATCH_ROWS),
            "shifts": aligned(CHUNK + BATCH_ROWS),
        }
        sizes = {
            name: getattr(shape, name) for name in ("llama", "layers", "heads", "kv_heads", "head_size", "epsilon")
        }
        self._model = record(MODEL, **sizes, **{name: array.ctypes.data for name, array in self._arrays.items()})
        group = shape.heads // shape.kv_heads
        self._span = max(1, QUERY_ROWS // group)
        attending = 8 * (self._span * group + 1) * (vocabulary.window + 2 * SIDE + shape.head_size)
        self._thread_pool = ThreadPool(threads, max(attending, 4 * widest, 4 * LINEAR_ROWS * SIDE))

        path = disk.weights_path(saved, checkpoint.folder, vocabulary.window)
        if not disk.read_weights(path, self._weights.data):
            log.info("Preparing the model for this processor. This happens once, and can take a minute.")
            self._pack(checkpoint, vocabulary)
            disk.write_weights(path, self._weights.data)

    def open(self, prompt: tuple[int, ...], rows: int, new_tokens: int, adapter: str = "") -> PagedSequence | None:
        return self._cache.open(prompt, rows, new_tokens, self._adapted(adapter) if adapter else None)

    def forward(self, feeds: list[Feed]) -> Tensor:
        # Each token is (id, position, index of its page table). The scored ones go first.
        scored: list[tuple[int, int, int]] = []
        others: list[tuple[int, int, int]] = []
        spans: list[tuple[int, int]] = []  # runs of `others` that attend together
        tables: list[list[int]] = []
        for feed in feeds:
            assert isinstance(feed.sequence, PagedSequence)
            start = feed.sequence.length
            for ids, table in zip(feed.tokens, feed.sequence.append(feed.tokens), strict=True):
                row = [(id, position, len(tables)) for position, id in enumerate(ids, start)]
                tables.append(table)
                if feed.scored:
                    scored.append(row.pop())
                spans += [(len(others) + at, min(self._span, len(row) - at)) for at in range(0, len(row), self._span)]
                others += row
        spans = [(len(scored) + at, count) for at, count in spans] + [(at, 1) for at in range(len(scored))]
        program = cast(Program | None, feeds[0].sequence.variant) or self._program
        self._thread_pool.run(self._model, program.stages, *self._lay_out(scored + others, tables, spans), len(scored))
        return torch.from_numpy(self._buffers["head"][: len(scored)])

    def _program_with(self, pairs: Pairs) -> Program:
        fused = fuse(pairs, self._shape)
        if max((len(down) for down, _ in fused.values()), default=0) > max(
            self._shape.hidden_size, self._shape.intermediate_size
        ):
            raise ValueError("its rank is above the model's own width")  # which the working memory is sized by
        return Program(self._shape, self._weights.parts | pack_adapter(fused), self._buffers, fused.keys())

    def _lay_out(
        self, tokens: list[tuple[int, int, int]], tables: list[list[int]], spans: list[tuple[int, int]]
    ) -> tuple[NDArray[np.int64], ...]:
        """Embeds the tokens, and returns the arrays that tell the kernels where each belongs."""
        columns = np.array(tokens, np.int64)
        x = self._buffers["x"][: len(tokens)]
        x[:] = self._embeddings.read([id for id, *_ in tokens]).numpy()
        if self._positions is not None:
            x += self._positions[columns[:, 1]]
        longest = max(map(len, tables))
        padded = np.array([table + [0] * (longest - len(table)) for table in tables], np.int64)
        return columns[:, 1:].copy(), padded, np.array(spans, np.int64)

    def _copy_page(self, source: int, target: int, count: int) -> None:
        if count:  # whatever else a page holds is never attended to
            self._pages[target] = self._pages[source]

    def _pack(self, checkpoint: Checkpoint, vocabulary: Vocabulary) -> None:
        """Reads a sample text, in pages that nothing uses yet, pausing wherever the rounding is fitted to the data."""
        self._weights.pack_body(checkpoint)
        text = Path(__file__).with_name("calibration.txt").read_text("utf-8")
        ids = (vocabulary.start + vocabulary.encode(text))[: min(CHUNK, vocabulary.window)]
        count, stages = len(ids), self._program.stages
        tokens = [(id, position, 0) for position, id in enumerate(ids)]
        batch = self._lay_out(tokens, [list(range(pages_for(count)))], [(at, 1) for at in range(count)])
        ordinary = slice(1, count)  # the first token's state is like no other
        for layer, part in enumerate(np.split(stages[:-1], np.flatnonzero(stages["kind"] == REMEMBER))):
            self._thread_pool.run(self._model, part, *batch, count)
            if layer < self._shape.layers:
                qkv = torch.from_numpy(self._buffers["qkv"][ordinary])
                self._weights.fit_cache(self._shape, vocabulary.window, layer, qkv)
        integers = self._arrays["integers"][: count * self._shape.hidden_size].reshape(count, -1)
        states = integers[ordinary] * self._arrays["units"][ordinary, None]
        self._weights.pack_head(checkpoint, torch.from_numpy(states))
