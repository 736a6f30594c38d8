"""Ranking scores on a CPU without sorting the vocabulary."""

from typing import Any

import numpy as np
from torch import Tensor, from_numpy

from greenroom.engine.cpu.primitives import compiled, f32, floats, larger
from greenroom.engine.sampler import Sampler

CHUNK = 256  # scores that are summed, or skipped, together

# Sums may be reordered, but infinities and NaN keep their meaning.
careful = compiled(fastmath={"reassoc", "nsz"})


@careful
def _chunk(row: Any, number: int) -> tuple[Any, int]:
    """A pointer and a length, since slicing an array costs more than scanning this little of it."""
    return floats(np.int64(row.ctypes.data), number * CHUNK), min(CHUNK, len(row) - number * CHUNK)


@careful
def _peaks(keys: Any) -> Any:
    """The largest key of each chunk, made finite."""
    peaks = np.empty(-(-len(keys) // CHUNK), np.float32)
    for number in range(len(peaks)):
        (chunk, count), best = _chunk(keys, number), f32(-3e38)
        for at in range(count):
            key = chunk[at]
            best = larger(best, (key if key > f32(-3e38) else f32(-3e38)) if key < f32(3e38) else f32(3e38))
        peaks[number] = best
    return peaks


@careful
def top(keys: Any, ids: Any) -> None:
    for row in range(len(keys)):
        values, best, peaks = keys[row], ids[row], _peaks(keys[row])
        filled, worst = 0, f32(-np.inf)
        for number in range(len(peaks)):
            if filled == len(best) and peaks[number] <= worst:
                continue
            for token in range(number * CHUNK, min((number + 1) * CHUNK, len(values))):
                if filled == len(best) and values[token] <= worst:
                    continue
                filled = min(filled + 1, len(best))
                at = filled - 1
                while at and values[best[at - 1]] < values[token]:
                    best[at] = best[at - 1]
                    at -= 1
                best[at] = token
                worst = values[best[filled - 1]]


@careful
def _from(floor: Any, keys: Any, weights: Any, peaks: Any) -> tuple[Any, Any]:
    """How many keys reach the floor, and their weight. Multiplying by 0 or 1 vectorises, and a branch would not."""
    count, weight = f32(0), f32(0)
    for number in range(len(peaks)):
        if peaks[number] >= floor:
            (chunk, size), (each, _) = _chunk(keys, number), _chunk(weights, number)
            for at in range(size):
                reaches = f32(chunk[at] >= floor)
                count += reaches
                weight += reaches * each[at]
    return count, weight


@careful
def trim(scores: Any, keys: Any, weights: Any, amounts: Any, at_least: int) -> None:
    """Finds each row's floor by stepping down from the top and then bisecting: far less work than a sort."""
    for row in range(len(scores)):
        if amounts[row, 0] == np.inf:
            continue
        values, target, peaks = keys[row], scores[row], _peaks(keys[row])
        # From `low` up there is enough; from `high` up there is not.
        low, from_low, step = f32(-np.inf), f32(np.inf), f32(2)
        high, from_high = np.nextafter(peaks.max(), f32(np.inf)), f32(0)
        while from_low - from_high > 1:
            step = max(step, abs(high) * f32(1e-6)) * f32(1.5)
            middle = high - step if low == -np.inf else low / f32(2) + high / f32(2)
            if not low < middle < high:  # ties, or there is never enough
                break
            count, weight = _from(middle, values, weights[row] if weights.size else values, peaks)
            if (weight if weights.size else count) >= amounts[row, 0] and count >= at_least:
                low, from_low = middle, count
            else:
                high, from_high = middle, count
        for at in range(len(values)):
            target[at] += f32(-np.inf) if values[at] < low else f32(0)


@careful
def draw(weights: Any, fractions: Any, ids: Any) -> None:
    """Finds the chunk, then the token. If rounding carries it past the end, the last with any weight stands."""
    for row in range(len(weights)):
        sums = np.empty(-(-weights.shape[1] // CHUNK), np.float32)
        for number in range(len(sums)):
            (chunk, count), total = _chunk(weights[row], number), f32(0)
            for at in range(count):
                total += chunk[at]
            sums[number] = total
        number, left = _passing(sums, float(fractions[row, 0]) * sums.sum())
        ids[row, 0] = number * CHUNK + _passing(weights[row, number * CHUNK : (number + 1) * CHUNK], left)[0]


@careful
def _passing(weights: Any, wanted: float) -> tuple[int, float]:
    """Where the running sum passes `wanted`, and how far into that weight."""
    found, left = 0, wanted
    for at in range(len(weights)):
        if weights[at] > 0:
            found, left = at, wanted
            wanted -= weights[at]
            if wanted < 0:
                break
    return found, left


class CpuSampler(Sampler):
    def top(self, keys: Tensor, count: int) -> Tensor:
        ids = np.empty((len(keys), count), np.int64)
        top(keys.numpy(), ids)
        return from_numpy(ids)

    def trim(self, scores: Tensor, keys: Tensor, weights: Tensor | None, amount: Tensor, at_least: int) -> None:
        each = np.empty((len(keys), 0), np.float32) if weights is None else weights.numpy()
        trim(scores.numpy(), keys.numpy(), each, amount.numpy(), at_least)

    def draw(self, weights: Tensor, fractions: Tensor) -> Tensor:
        ids = np.empty((len(weights), 1), np.int64)
        draw(weights.numpy(), fractions.numpy(), ids)
        return from_numpy(ids)
