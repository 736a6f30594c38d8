"""From training material to examples: tokens, and which of them are to be learnt."""

import re
from collections import Counter
from collections.abc import Iterator

from greenroom.errors import UserError, suggest
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.layout import Layout, Line, Tokens
from greenroom.prompt.text import INVISIBLE, gist, one_line
from greenroom.training.material import ASSISTANT, Material, Said, speaker_for
from greenroom.training.rows import Example, Rows, arrange

ROW, LONGEST_ROW, SHORTEST_PIECE = 512, 1024, 96  # tokens
PARAGRAPH = re.compile(r".{1,4000}?(?:\n\s*\n|\Z)|.{1,4000}\s|.{1,4000}", re.DOTALL)


def whose_lines(material: Material, wanted: str | None, persona: str) -> set[str]:
    """The spellings of the speaker to learn from."""
    counts = Counter(turn.speaker for conversation in material.conversations for turn in conversation)
    found = {name for name in counts if gist(name) == gist(speaker_for(wanted or persona))}
    # The assistant is the persona too, unless the two talk to each other.
    casts = ({turn.speaker for turn in conversation} for conversation in material.conversations)
    if ASSISTANT in counts and (found or not wanted) and not any(ASSISTANT in cast and cast & found for cast in casts):
        found.add(ASSISTANT)
    if counts and not found:
        problem = f"nobody in these files is called '{wanted or persona}'"
        raise UserError(f"--speaker: {problem}. {suggest(wanted or '', map(one_line, dict(counts.most_common(12))))}")
    return found


def prepare(material: Material, role: ResolvedPersona, speakers: set[str], seed: int) -> Rows:
    # Little material is cut finely, so that a tenth of it can be held out.
    size = sum(map(len, material.documents)) + sum(len(turn.text) for each in material.conversations for turn in each)
    room = min(LONGEST_ROW, role.layout.vocabulary.window) - len(role.frame().opening)
    piece = max(SHORTEST_PIECE, size // 100)
    examples = [e for each in material.conversations for e in _dialogue(each, role, speakers, min(room, piece), room)]
    examples += [e for text in material.documents for e in _prose(text, role, min(piece, ROW // 2))]
    return arrange(examples, min(ROW, role.layout.vocabulary.window), seed)


def _dialogue(turns: list[Said], role: ResolvedPersona, speakers: set[str], piece: int, room: int) -> Iterator[Example]:
    """As prompts are built, cut after one of the persona's turns once `piece` tokens are reached."""
    layout, name, opening = role.layout, role.persona.name, role.frame().opening
    pieces: list[Tokens] = []
    own: list[bool] = []
    used = 0
    for at, (speaker, text) in enumerate(turns):
        tokens = layout.turn(Line(at, speaker, text, speaker in speakers), name, room // 2)
        while used + len(tokens) > room:
            if any(own):
                yield dialogue_example(layout, name, opening, pieces, own)
                own = [False] * len(own)  # they stay as context
            used -= len(pieces.pop(0))
            del own[0]
        pieces.append(tokens)
        own.append(speaker in speakers)
        used += len(tokens)
        if own[-1] and used >= min(piece, room - room // 4):
            yield dialogue_example(layout, name, opening, pieces, own)
            pieces, own, used = [], [], 0
    if any(own):
        yield dialogue_example(layout, name, opening, pieces, own)


def dialogue_example(layout: Layout, name: str, opening: Tokens, pieces: list[Tokens], learnt: list[bool]) -> Example:
    """The `learnt` pieces are turns of the persona. The loss is on their words, and on the token that ends each."""
    head, tail = layout.around_own_words(name)
    last = max(at for at, is_learnt in enumerate(learnt) if is_learnt)
    spans = []
    end = len(opening)
    for at, piece in enumerate(pieces[: last + 1]):
        # Joining may shorten the piece before this one.
        before = [opening, *pieces[max(0, at - 1) : at]]
        end += len(layout.join([*before, piece])) - len(layout.join(before))
        if learnt[at]:
            spans.append((end - len(piece) + head, end - tail))
    return Example.of(layout.join([opening, *pieces[: last + 1]]), spans)


def _prose(text: str, role: ResolvedPersona, piece: int) -> Iterator[Example]:
    vocabulary, text = role.layout.vocabulary, INVISIBLE.sub("", text).replace("\xa0", " ")
    parts = [vocabulary.encode(re.sub(r"\n\s*\n", "\n", match[0])) for match in PARAGRAPH.finditer(text.strip())]
    if parts:
        parts[0] = vocabulary.start + parts[0]
        parts[-1] += vocabulary.eos[:1]
    for part in parts:
        for at in range(0, len(part), piece):
            yield Example.of(part[at : at + piece], [(0, piece)], prose=True)
