"""The reviewer's process: `python -m greenroom.worker.review_process RANKER`."""

import os
import sys

from greenroom.engine.request import Event
from greenroom.worker import process
from greenroom.worker.messages import Abuse, Loading, Scores, Similarity


class Reviews:
    """Each takes milliseconds, so it is done as it arrives."""

    def __init__(self, ranker: str) -> None:
        from greenroom.worker.review.abuse import AbuseMeter
        from greenroom.worker.review.meaning import load_meaning

        self._meaning, self._abuse = load_meaning(ranker), AbuseMeter()
        self._done: list[Event | Scores] = []

    @property
    def busy(self) -> bool:
        return bool(self._done)

    def submit(self, id: int, request: Similarity | Abuse) -> None:
        if isinstance(request, Abuse):
            values = [self._abuse.measure(request.text, story=request.story)]
        else:
            values = [self._meaning.similarity(row, column) for row in request.rows for column in request.columns]
        self._done.append(Scores(id, values))

    def cancel(self, id: int) -> None:
        """It is done already."""

    def step(self) -> list[Event | Scores]:
        done, self._done = self._done, []
        return done


def load(send: process.Send) -> tuple[Reviews, str]:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the cores are the language model's
    reviews = Reviews(sys.argv[1])
    send(Loading())
    return reviews, "cpu"


if __name__ == "__main__":
    process.main(load)
