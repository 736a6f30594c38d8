"""Choosing among the candidates of `best_of`, with weights that recipes/ranker.py has fitted to judged replies."""

import json
from collections.abc import Sequence
from pathlib import Path

from greenroom.prompt.text import says
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.candidates import Choice
from greenroom.writing.features import measure
from greenroom.writing.ruts import Ruts
from greenroom.writing.scene import Scene

WEIGHTS_FILE = Path(__file__).with_name("ranker.json")


class Reranker:
    """A rank hook: a linear model of the mark that a judge would give each candidate."""

    def __init__(self, reviewer: Reviewer) -> None:
        self._reviewer = reviewer
        self._weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())

    async def __call__(self, scene: Scene, choices: Sequence[Choice]) -> list[float]:
        candidates = await measure(scene, choices, self._reviewer)
        return [sum(weight * features[name] for name, weight in self._weights.items()) for features in candidates]


def best_first(scene: Scene, choices: Sequence[Choice], scores: Sequence[float]) -> list[Choice]:
    """First come those with the most of a note's answer, then those that are in no rut, and then the score decides.

    Equals keep the model's own order, which is by likelihood.
    """
    answer = [word.casefold() for note in scene.notes for word in note.answer]
    ruts = Ruts(scene)

    def merit(at: int) -> tuple[int, bool, float]:
        text = choices[at].text
        words_of_answer = sum(says(text.casefold(), word) for word in answer)
        return words_of_answer, not ruts.followed_by(text), scores[at]

    return [choices[at] for at in sorted(range(len(choices)), key=merit, reverse=True)]
