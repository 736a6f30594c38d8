"""Fits the ranker's weights to the model-labelled candidates in judged/: `python -m recipes.ranker`."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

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

RIDGE = 500.0  # It pulls the weights of the standardised features towards 0.


@dataclass(frozen=True)
class Question:
    """The candidates for one reply: a row of features and a mark for each."""

    source: str  # the file, which is named after the model
    persona: str
    names: list[str]
    features: NDArray[np.float64]
    marks: NDArray[np.float64]


async def as_question(source: str, record: Record, reviewer: Reviewer) -> Question:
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
    return Question(
        source, persona.name, list(rows[0]), features, np.array([each["mark"] for each in candidates], float)
    )


def fit(questions: Sequence[Question]) -> NDArray[np.float64]:
    """Only the differences between one question's candidates matter, so each question's mean is taken away."""
    features = np.concatenate([question.features - question.features.mean(0) for question in questions])
    marks = np.concatenate([question.marks - question.marks.mean() for question in questions])
    scale = features.std(0) + 1e-3
    weights: NDArray[np.float64] = Ridge(RIDGE, fit_intercept=False).fit(features / scale, marks).coef_ / scale
    return weights


def held_out_marks(questions: Sequence[Question]) -> list[float]:
    """The mark of the ranker's choice for each question, when it is fitted without that question's persona."""
    weights = {
        persona: fit([question for question in questions if question.persona != persona])
        for persona in {question.persona for question in questions}
    }
    return [question.marks[np.argmax(question.features @ weights[question.persona])] for question in questions]


def print_comparison(questions: Sequence[Question]) -> None:
    likelihood = questions[0].names.index("mean_logprob")
    ways = {
        "any candidate": [each.marks.mean() for each in questions],
        "the likeliest": [each.marks[np.argmax(each.features[:, likelihood])] for each in questions],
        "the ranker's": held_out_marks(questions),
        "the best": [each.marks.max() for each in questions],
    }
    for source in dict.fromkeys(question.source for question in questions):
        places = [at for at, question in enumerate(questions) if question.source == source]
        figures = (f"{way} {50 * fmean(marks[at] for at in places):.0f}" for way, marks in ways.items())
        print(f"{source}, SSA over {len(places)} replies: {', '.join(figures)}.")


async def main() -> None:
    questions = []
    async with Reviewer(ModelSettings().ranker) as reviewer:
        await reviewer.ready()
        for path in sorted(JUDGED.glob("*.jsonl")):
            questions += [await as_question(path.stem, record, reviewer) for record in read_lines(path)]
    print_comparison(questions)
    weights = dict(zip(questions[0].names, fit(questions).round(4).tolist(), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
