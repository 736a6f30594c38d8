"""A finished request with its timings, as `--json` prints it."""

import time
from dataclasses import dataclass
from typing import Any

from greenroom.engine.request import Candidate, Request
from greenroom.engine.vocabulary import Vocabulary


class Stopwatch:
    def __init__(self, waiting_since: float | None = None) -> None:
        """`waiting_since` is on time.monotonic, which is too coarse on Windows for the rest."""
        self._start = time.perf_counter() - (time.monotonic() - waiting_since if waiting_since else 0)
        self._first: float | None = None

    def tick(self) -> None:
        """Call on every update from the worker."""
        self._first = self._first or time.perf_counter()

    def read(self) -> tuple[float, float]:
        """Milliseconds to the first update, and to now."""
        now = time.perf_counter()
        return round(((self._first or now) - self._start) * 1000, 1), round((now - self._start) * 1000, 1)


@dataclass(frozen=True)
class Completion:
    request: Request
    candidate: Candidate
    cached_tokens: int
    first_token_ms: float
    total_ms: float

    def details(self, vocabulary: Vocabulary) -> dict[str, Any]:
        return {"prompt": vocabulary.decode(self.request.prompt), **self.figures()}

    def figures(self) -> dict[str, Any]:
        return {
            "prompt_tokens": len(self.request.prompt),
            "cached_tokens": self.cached_tokens,
            "new_tokens": len(self.candidate.tokens),
            "finish_reason": self.candidate.finish_reason,
            "seed": self.request.seed,
            "first_token_ms": self.first_token_ms,
            "total_ms": self.total_ms,
        }
