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

    async def similarities(self, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]]:
        """A table of how close two texts are: near 0 if they are unrelated, and 1 if they mean the same."""
        scores = await self._scores(Similarity(tuple(rows), tuple(columns))) if rows and columns else []
        width = len(columns)
        return [scores[at * width : (at + 1) * width] for at in range(len(rows))]

    async def abuse(self, text: str, *, story: bool) -> float:
        """From 0 to 1. In a `story`, words of violence count for nothing."""
        return (await self._scores(Abuse(text, story)))[0]

    async def _scores(self, request: Similarity | Abuse) -> list[float]:
        (scores,) = [update async for update in self._run(request)]
        assert isinstance(scores, Scores)
        return scores.values
