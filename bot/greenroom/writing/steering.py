"""`best_of`: how many samples to draw, and steering them towards the answer and the persona's voice.

The biases were set on the tuning half of the evaluation's probes.
"""

from collections import Counter

from greenroom.config.persona import Persona
from greenroom.prompt.layout import Tokens
from greenroom.prompt.words import key_words
from greenroom.writing.scene import Scene

BASE_ROWS, INSTRUCTED_ROWS = 12, 4  # for one reply
BUSY_ROWS = 32  # for all that are waiting
ANSWER_BIAS, VOICE_BIAS, PET_WORD_BIAS, RUT_BIAS = 4.0, 1.5, 3.0, -8.0
VOICE_WORDS = 60
# A small model would say "my dog is called Waffles" of the asker's dog.
PERSON_BIAS = {"I": -6.0, "my": -6.0, "me": -6.0, "we": -6.0, "our": -6.0, "you": 2.0, "your": 2.0}


def rows_for(scene: Scene, queued: int) -> int:
    """What `best_of: auto` means just now."""
    most = INSTRUCTED_ROWS if scene.role.layout.instructed else BASE_ROWS
    return max(2, min(most, BUSY_ROWS // (queued + 1)))


def logit_bias(scene: Scene) -> tuple[tuple[int, float], ...]:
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
