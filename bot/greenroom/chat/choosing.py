"""`best_of`: steering a batch of samples towards the answer, and choosing among them.

The weights were set on the tuning half of the evaluation's probes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from greenroom.chat.types import Scene
from greenroom.config.persona import Persona
from greenroom.engine.request import Candidate
from greenroom.prompt.layout import Tokens
from greenroom.prompt.words import ABOUT_ME, key_words, runs
from greenroom.worker.reviewer import Reviewer

BASE_ROWS, INSTRUCTED_ROWS = 12, 4  # for one reply
BUSY_ROWS = 32  # for all that are waiting
ANSWER_BIAS, VOICE_BIAS, PET_WORD_BIAS, RUT_BIAS = 4.0, 1.5, 3.0, -8.0
VOICE_WORDS = 60
# A small model would say "my dog is called Waffles" of the asker's dog.
PERSON_BIAS = {"I": -6.0, "my": -6.0, "me": -6.0, "we": -6.0, "our": -6.0, "you": 2.0, "your": 2.0}
NEGATIONS = {"not", "no", "never", "don't", "doesn't", "didn't", "isn't", "can't"}


def rows_for(scene: Scene, queued: int) -> int:
    """What `best_of: auto` means just now."""
    most = INSTRUCTED_ROWS if scene.role.layout.instructed else BASE_ROWS
    return max(2, min(most, BUSY_ROWS // (queued + 1)))


def hints(scene: Scene) -> tuple[tuple[int, float], ...]:
    """Only a word's first token needs help: the model copies the rest from the note."""
    biases = voice(scene.role.persona)
    if note := scene.answer:
        biases = {word: bias for word, bias in biases.items() if bias == PET_WORD_BIAS}
        biases |= dict.fromkeys(note.answer, ANSWER_BIAS) | (PERSON_BIAS if note.about_a_person else {})
    encode = scene.role.layout.vocabulary.encode
    forms = ((form, bias) for word, bias in biases.items() for form in (word, word.capitalize()))
    by_token = {encode(f" {form}")[0]: bias for form, bias in forms}
    return tuple((by_token | {token: RUT_BIAS for token in _rut(scene) if by_token.get(token) != ANSWER_BIAS}).items())


def _rut(scene: Scene) -> Tokens:
    """The token that the last two replies both began with. Left alone, every candidate would begin with it too."""
    own = [turn.text for turn in scene.history if turn.persona == scene.role.id][-2:]
    firsts = [scene.role.layout.begun(text[:20])[:1] for text in own]
    return firsts[0] if len(firsts) == 2 and firsts[0] == firsts[1] else ()


def voice(persona: Persona) -> dict[str, float]:
    """The words of its example replies. One that it keeps using, such as "matey", counts for more."""
    label = f"{persona.name}:"
    lines = [persona.greeting, *(line.removeprefix(label) for line in persona.examples.splitlines() if label in line)]
    uses = Counter(word.lower() for line in lines for word in key_words(line).values())
    return {word: PET_WORD_BIAS if count > 1 else VOICE_BIAS for word, count in uses.most_common(VOICE_WORDS)}


def fluency(candidate: Candidate) -> float:
    return 0.07 * fmean(candidate.logprobs or [0]) - 0.2 * (candidate.finish_reason == "length")


@dataclass
class Aptness:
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
