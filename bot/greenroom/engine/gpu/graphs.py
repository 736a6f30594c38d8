"""CUDA graphs: a step is bound by kernel launches, and a graph replays all of them with one."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor

log = logging.getLogger(__name__)

Size = tuple[int, int, int]  # rows, tokens, pages
Replay = Callable[[], object]
Capture = Callable[[Replay], Replay]

TOLERANCE = 0.05  # in logits; the same kernels should give the same numbers


def cuda_capture() -> Capture:
    pool = torch.cuda.graph_pool_handle()  # graphs never overlap, so they can share their working memory
    stream = torch.cuda.Stream()

    def capture(step: Replay) -> Replay:
        # Libraries set themselves up on a stream's first use, which must not happen during capture.
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            step()
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=pool, stream=stream):
            step()
        return graph.replay

    return capture


class Graphs:
    """One graph for each size, captured at its first use and checked against plain execution."""

    def __init__(self, forward: Callable[[Tensor, Size], Tensor], capture: Capture | None, logits: Tensor) -> None:
        self.capture = capture
        self._forward, self._logits = forward, logits
        self._graphs: dict[Size, tuple[Tensor, Replay]] = {}

    def run(self, inputs: Tensor, size: Size) -> Tensor:
        """`inputs` is on the host. Running a step twice is harmless, since it writes the same cache entries."""
        device, logits = self._logits.device, self._logits[: size[0]]
        if size in self._graphs:
            fixed, replay = self._graphs[size]
            fixed.copy_(inputs, non_blocking=True)
            replay()
            return logits.clone()

        fixed = inputs.to(device, non_blocking=device.type == "cuda", copy=True)
        plain = self._forward(fixed, size)
        if self.capture:
            try:
                replay = self.capture(lambda: logits.copy_(self._forward(fixed, size)))
                logits.fill_(torch.inf)
                replay()
                if not torch.allclose(logits, plain, rtol=0, atol=TOLERANCE, equal_nan=True):
                    raise RuntimeError(f"a graph's logits were off by {(logits - plain).abs().max():.3g}")
                self._graphs[size] = fixed, replay
            except RuntimeError as error:
                log.warning("CUDA graphs are switched off, so replies will be slower: %s", error)
                self.capture = None
                self._graphs.clear()
                return self._forward(fixed, size)  # the faulty graph may have written to the cache
        return plain
