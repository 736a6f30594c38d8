"""Dividing a device's memory between the weights and the cache."""

from greenroom.engine.cache import pages_for
from greenroom.engine.model_files import ModelError
from greenroom.engine.request import MAX_ROWS

MB = 10**6
# The default cache, where memory allows. On a CPU it keeps the whole bot within a small server's memory.
CPU_TOKENS = 4 * 1024
GPU_TOKENS = 256 * 1024


def require(needed: int, free: int) -> None:
    if needed > free:
        raise ModelError(
            f"model.name: this model needs {needed // MB:,} MB, but only {free // MB:,} MB are free. "
            "Choose a smaller model, a lower model.precision or a smaller model.window."
        )


def cache_pages(weights: int, page: int, window: int, free: int, cache_mb: int | None, *, gpu: bool) -> int:
    """How many pages the cache gets. Sizes are in bytes."""
    fewest = pages_for(window) + 2 * MAX_ROWS
    require(weights + fewest * page, free)
    if cache_mb is None:
        return max(fewest, min(pages_for(GPU_TOKENS if gpu else CPU_TOKENS), (free - weights) // 3 // page))
    if not fewest * page <= cache_mb * MB <= free - weights:
        least, most = -(-fewest * page // MB), (free - weights) // MB
        raise ModelError(f"model.cache_mb: for this model on this machine, use a value from {least} to {most}.")
    return cache_mb * MB // page
