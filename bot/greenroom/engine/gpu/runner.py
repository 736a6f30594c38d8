"""The tensor runner: lays each step out in one of a few fixed sizes, so that graphs can be replayed."""

from functools import partial
from typing import cast

import numpy as np
import torch
from torch import Tensor

from greenroom.engine.adapter import Pairs, fuse, loader
from greenroom.engine.cache import PAGE, Cache, PagedSequence, pages_for
from greenroom.engine.checkpoint import Checkpoint
from greenroom.engine.gpu.graphs import Capture, Graphs, Size
from greenroom.engine.gpu.operations import TensorOperations
from greenroom.engine.runner import BATCH_ROWS, CHUNK, Feed
from greenroom.engine.sampler import Sampler
from greenroom.engine.shape import Shape

Row = tuple[list[int], int, list[int]]  # tokens, the position of the first, and page numbers


def page_bytes(shape: Shape, dtype: torch.dtype) -> int:
    return shape.layers * PAGE * 2 * shape.kv_heads * shape.head_size * dtype.itemsize


class TensorRunner:
    remembers = True

    def __init__(
        self,
        checkpoint: Checkpoint,
        window: int,
        pages: int,
        device: torch.device,
        dtype: torch.dtype,
        capture: Capture | None = None,
    ) -> None:
        self.sampler = Sampler()
        self.shared_chunk = 32 if device.type == "cpu" else CHUNK
        self._most_pages = pages_for(window)
        # Two more pages for padding: one that it reads, which stays zero, and one that it writes.
        self._blank, self._bin = pages, pages + 1
        self._operations = TensorOperations(checkpoint, window, pages + 2, device, dtype)
        self._copy_page(self._blank, self._blank, 0)
        self._cache = Cache(pages, self._copy_page)
        logits = torch.empty(BATCH_ROWS, checkpoint.shape.vocabulary, device=device)
        self.graphs = Graphs(partial(self._forward, {}), capture, logits)

        def graphs_with(pairs: Pairs) -> Graphs:
            fused = fuse(pairs, checkpoint.shape).items()
            adapter = {name: (down.to(device, dtype), up.to(device, dtype)) for name, (down, up) in fused}
            return Graphs(partial(self._forward, adapter), self.graphs.capture, logits)

        self._adapted = loader(graphs_with)

    def open(self, prompt: tuple[int, ...], rows: int, new_tokens: int, adapter: str = "") -> PagedSequence | None:
        return self._cache.open(prompt, rows, new_tokens, self._adapted(adapter) if adapter else None)

    def forward(self, feeds: list[Feed]) -> Tensor:
        """Every row that reads one token shares one pass. A piece of a prompt has a pass of its own."""
        graphs = cast(Graphs | None, feeds[0].sequence.variant) or self.graphs
        single: list[Row] = []
        results: list[Tensor | slice] = []
        for feed in feeds:
            assert isinstance(feed.sequence, PagedSequence)
            start = feed.sequence.length
            rows = [
                (ids, start, table) for ids, table in zip(feed.tokens, feed.sequence.append(feed.tokens), strict=True)
            ]
            result: Tensor | slice
            if len(feed.tokens[0]) == 1:
                result = slice(len(single), len(single) + len(rows))
                single += rows
            else:
                result = self._pass(graphs, rows)
            if feed.scored:
                results.append(result)
        logits = self._pass(graphs, single) if single else torch.empty(0)
        parts = [logits[result] if isinstance(result, slice) else result for result in results]
        return torch.cat(parts) if len(parts) > 1 else parts[0] if parts else torch.empty(0)

    def _pass(self, graphs: Graphs, rows: list[Row]) -> Tensor:
        size = len(rows), len(rows[0][0]), max(len(table) for *_, table in rows)
        if graphs.capture:
            size = _bucket(size[0]), _bucket(size[1]), min(_bucket(max(size[2], 4)), self._most_pages)
        count, tokens, pages = size
        ids, positions = np.zeros((2, count, tokens), np.int64)
        slots, tables = np.full((count, tokens), self._bin * PAGE), np.full((count, pages), self._blank)
        for at, (new, start, table) in enumerate(rows):
            # Padding goes in front, so that the last token is always the scored one.
            places = np.arange(start, start + len(new))
            tables[at, : len(table)] = table
            ids[at, -len(new) :], positions[at, -len(new) :] = new, places
            slots[at, -len(new) :] = tables[at, places // PAGE] * PAGE + places % PAGE
        inputs = torch.from_numpy(np.concatenate([ids, positions, slots, tables], axis=1))
        return graphs.run(inputs, size)[: len(rows)]

    def _forward(self, adapter: Pairs, inputs: Tensor, size: Size) -> Tensor:
        _, tokens, pages = size
        ids, positions, slots, tables = inputs.split([tokens, tokens, tokens, pages], 1)
        return self._operations.forward(ids, positions, slots, tables, adapter)

    def _copy_page(self, source: int, target: int, count: int) -> None:
        cache = self._operations.cache
        if count and source != target:
            cache[:, target, :count] = cache[:, source, :count]
        cache[:, target, count:] = 0  # a masked NaN that another request left would still spread


def _bucket(size: int) -> int:
    return 1 << (size - 1).bit_length()
