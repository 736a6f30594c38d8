"""The worker that scores texts. It has a process of its own, so it serves whichever model wrote them."""

import sys
from collections.abc import Sequence

from greenroom.worker.messages import Abuse, Scores, Similarity
from greenroom.worker.supervised import Supervised

HANG_SECONDS = 60


class Reviewer(Supervised[Similarity | Abuse]):
    def __init__(self, ranker: str) -> None:
        command = (sys.executable, "-P", "-m", "greenroom.worker.review_process", ranker)
        super().__init__("The reviewer", command, HANG_SECONDS)

    async def similarity(self, to: str, texts: Sequence[str]) -> list[float]:
        """Of each text: near 0 if unrelated, and 1 if it means the same."""
        return await self._scores(Similarity(to, tuple(texts))) if texts else []

    async def abuse(self, text: str, *, story: bool) -> float:
        """From 0 to 1. In a `story`, words of violence count for nothing."""
        return (await self._scores(Abuse(text, story)))[0]

    async def _scores(self, request: Similarity | Abuse) -> list[float]:
        (scores,) = [update async for update in self._run(request)]
        assert isinstance(scores, Scores)
        return scores.values
