"""`best_of`: choosing among a batch of samples. The weights were set on the tuning half of the evaluation's probes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from greenroom.engine.request import Candidate
from greenroom.prompt.words import ABOUT_ME, key_words, runs
from greenroom.worker.reviewer import Reviewer
from greenroom.writing.scene import Scene
from greenroom.writing.steering import voice

NEGATIONS = {"not", "no", "never", "don't", "doesn't", "didn't", "isn't", "can't"}


def fluency(candidate: Candidate) -> float:
    return 0.07 * fmean(candidate.logprobs or [0]) - 0.2 * (candidate.finish_reason == "length")


@dataclass
class Reranker:
    """A rank hook: on the subject, in the persona's own words, with the answer if there is one, and not a copy."""

    reviewer: Reviewer

    async def __call__(self, scene: Scene, texts: Sequence[str]) -> list[float]:
        persona, note = scene.role.persona, scene.answer
        own = key_words(" ".join([persona.description, *voice(persona)])).keys() - key_words(persona.name).keys()
        openings = Counter(run for turn in scene.history[-20:] if turn.persona for run in runs(turn.text, 1)[:1])
        asked = key_words(scene.message).keys()
        answer = {stem: 1 + word.istitle() for stem, word in key_words(" ".join(note.answer if note else ())).items()}
        said = {run for text in (persona.examples, *(turn.text for turn in scene.history)) for run in runs(text, 4)}

        def score(text: str, closeness: float) -> float:
            words, phrases, every_word = key_words(text).keys(), runs(text, 4), [word for (word,) in runs(text, 1)]
            copied = sum(phrase in said for phrase in phrases) / max(1, len(phrases))
            stutter = sum(len(key_words(word)) for word in every_word) - len(words)
            total = (
                0.5 * min(closeness, 0.55) + 0.06 * min(len(words & own - asked), 2) + 0.02 * min(len(words - asked), 5)
            )
            total -= 0.05 * stutter + 0.3 * (words <= asked) + 0.5 * ("[" in text or "]" in text)
            total -= 0.04 * openings[tuple(every_word[:1])]
            if not (note and answer):
                return total - 0.5 * copied - max(0, closeness - 0.7)
            found = sum(answer.get(word, 0) for word in words) / sum(answer.values())  # a name counts double
            total += 0.3 * bool(found) + 0.6 * found - 0.06 * copied
            borrowed = note.about_a_person and ABOUT_ME.search(text)
            return total - 0.25 * bool(borrowed) - 0.15 * bool(NEGATIONS.intersection(every_word))

        return list(map(score, texts, await self.reviewer.similarity(scene.message, texts)))
