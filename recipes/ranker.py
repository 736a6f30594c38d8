"""Fits the ranker's weights to the model-labelled candidates in judged/: `python -m recipes.ranker`."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from greenroom.config.decoding import Decoding
from greenroom.config.persona import DEFAULT_PRESET, Persona
from greenroom.config.settings import ModelSettings
from greenroom.domain import ChannelRef, Turn
from greenroom.engine.request import Candidate
from greenroom.personas.resolved import ResolvedPersona
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.candidates import Choice
from greenroom.writing.features import measure
from greenroom.writing.ranking import WEIGHTS_FILE
from greenroom.writing.scene import Note, Scene
from recipes.samples import JUDGED, Record, read_lines

RIDGE = 200.0  # It pulls the weights of the standardised features towards 0.
FOLDS = 5


@dataclass(frozen=True)
class Question:
    """The candidates for one reply: a row of features and a mark for each."""

    persona: str
    names: list[str]
    features: NDArray[np.float64]
    marks: NDArray[np.float64]


async def as_question(record: Record, reviewer: Reviewer) -> Question:
    """The features are worked out afresh, so that a new one needs no new marks."""
    persona = Persona(**record["persona"])
    role = ResolvedPersona("own", persona, DEFAULT_PRESET, Decoding(), None, ModelSettings().layout())
    history = [Turn(id, "", speaker, text, role.id if own else None) for id, speaker, text, own in record["history"]]
    scene = Scene(
        role, ChannelRef(""), history, [Note(note["text"], quotes=note["quotes"]) for note in record["notes"]]
    )
    candidates = [candidate for candidate in record["candidates"] for _ in range(candidate["times"])]
    choices = [
        Choice(each["text"], Candidate((), each["text"], each["finish_reason"], tuple(each["logprobs"])))
        for each in candidates
    ]
    rows = await measure(scene, choices, reviewer)
    features = np.array([list(row.values()) for row in rows], float)
    return Question(persona.name, list(rows[0]), features, np.array([each["mark"] for each in candidates], float))


def fit(questions: Sequence[Question]) -> NDArray[np.float64]:
    """Only the differences between one question's candidates matter, so each question's mean is taken away."""
    features = np.concatenate([question.features - question.features.mean(0) for question in questions])
    marks = np.concatenate([question.marks - question.marks.mean() for question in questions])
    scale = features.std(0) + 1e-3
    weights: NDArray[np.float64] = Ridge(RIDGE, fit_intercept=False).fit(features / scale, marks).coef_ / scale
    return weights


def cross_validate(questions: Sequence[Question]) -> dict[str, float]:
    """The SSA of each way to choose. The ranker is tested on personas that it was not fitted to."""
    likelihood = questions[0].names.index("mean_logprob")
    ranked = []
    for train, test in GroupKFold(FOLDS).split(questions, groups=[question.persona for question in questions]):
        weights = fit([questions[at] for at in train])
        ranked += [questions[at].marks[np.argmax(questions[at].features @ weights)] for at in test]
    marks = {
        "any candidate": [each.marks.mean() for each in questions],
        "the likeliest": [each.marks[np.argmax(each.features[:, likelihood])] for each in questions],
        "the ranker's": ranked,
        "the best": [each.marks.max() for each in questions],
    }
    return {way: 50 * fmean(chosen) for way, chosen in marks.items()}


async def main() -> None:
    records = [record for path in sorted(JUDGED.glob("*.jsonl")) for record in read_lines(path)]
    questions: dict[str, list[Question]] = {}
    async with Reviewer(ModelSettings().ranker) as reviewer:
        await reviewer.ready()
        for record in records:
            kind = "chat_model" if record["chat_model"] else "base_model"
            questions.setdefault(kind, []).append(await as_question(record, reviewer))

    fitted = {}
    for kind, group in questions.items():
        figures = ", ".join(f"{way} {ssa:.0f}" for way, ssa in cross_validate(group).items())
        print(f"{kind}, SSA over {len(group)} replies: {figures}.")
        fitted[kind] = dict(zip(group[0].names, fit(group).round(4).tolist(), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
