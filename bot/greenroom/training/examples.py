"""From training material to rows of tokens and labels."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.config.role import Role
from greenroom.errors import UserError, suggest
from greenroom.prompt.layout import Line, Tokens
from greenroom.prompt.text import INVISIBLE, gist, one_line
from greenroom.training.material import ASSISTANT, Material, Said, speaker_for

UNLABELLED = -100  # torch's mark for a token that takes no part in the loss
ROW, LONGEST_ROW, SHORTEST_PIECE = 512, 1024, 96  # tokens
HELD_OUT_SHARE, HELD_OUT_TOKENS = 0.1, 12_000
PARAGRAPH = re.compile(r".{1,4000}?(?:\n\s*\n|\Z)|.{1,4000}\s|.{1,4000}", re.DOTALL)


class Example(NamedTuple):
    tokens: NDArray[np.int32]
    labelled: NDArray[np.bool_]
    prose: bool = False  # it reads on from the example before

    @classmethod
    def of(cls, tokens: Sequence[int], spans: Sequence[tuple[int, int]], prose: bool = False) -> "Example":
        labelled = np.zeros(len(tokens), np.bool_)
        for start, end in spans:
            labelled[start:end] = True
        return cls(np.array(tokens, np.int32), labelled, prose)


Row = list[Example]  # read in one pass; no example sees another


@dataclass(frozen=True)
class Rows:
    train: list[Row]
    held_out: list[Row]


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


def prepare(material: Material, role: Role, speakers: set[str], seed: int) -> Rows:
    # Little material is cut finely, so that a tenth of it can be held out.
    size = sum(map(len, material.documents)) + sum(len(turn.text) for each in material.conversations for turn in each)
    room = min(LONGEST_ROW, role.layout.vocabulary.window) - len(role.frame().opening)
    piece = max(SHORTEST_PIECE, size // 100)
    examples = [e for each in material.conversations for e in _dialogue(each, role, speakers, min(room, piece), room)]
    examples += [e for text in material.documents for e in _prose(text, role, min(piece, ROW // 2))]
    train, held_out = _split(examples, random.Random(seed))
    width = min(ROW, role.layout.vocabulary.window)
    return Rows(_pack(train, width, seed), _pack(held_out, width, seed))


def _dialogue(turns: list[Said], role: Role, speakers: set[str], piece: int, room: int) -> Iterator[Example]:
    """As prompts are built, cut after one of the persona's turns once `piece` tokens are reached."""
    layout, name, opening = role.layout, role.persona.name, role.frame().opening
    pieces: list[Tokens] = []
    own: list[bool] = []
    used = 0
    for at, (speaker, text) in enumerate(turns):
        tokens = layout.turn(Line(at, speaker, text, speaker in speakers), name, room // 2)
        while used + len(tokens) > room:
            if any(own):
                yield _labelled(role, opening, pieces, own)
                own = [False] * len(own)  # they stay as context
            used -= len(pieces.pop(0))
            del own[0]
        pieces.append(tokens)
        own.append(speaker in speakers)
        used += len(tokens)
        if own[-1] and used >= min(piece, room - room // 4):
            yield _labelled(role, opening, pieces, own)
            pieces, own, used = [], [], 0
    if any(own):
        yield _labelled(role, opening, pieces, own)


def _labelled(role: Role, opening: Tokens, pieces: list[Tokens], own: list[bool]) -> Example:
    """The loss is on the persona's words, and on the token that ends its turn."""
    layout, spans, end = role.layout, [], len(opening)
    last = max(at for at, mine in enumerate(own) if mine)
    for at, piece in enumerate(pieces[: last + 1]):
        before = [opening, *pieces[max(0, at - 1) : at]]  # joining may shorten the piece before this one
        end += len(layout.join([*before, piece])) - len(layout.join(before))
        if own[at]:
            head, tail = layout.around_own_words(role.persona.name)
            spans.append((end - len(piece) + head, end - tail))
    return Example.of(layout.join([opening, *pieces[: last + 1]]), spans)


def _prose(text: str, role: Role, piece: int) -> Iterator[Example]:
    vocabulary, text = role.layout.vocabulary, INVISIBLE.sub("", text).replace("\xa0", " ")
    parts = [vocabulary.encode(re.sub(r"\n\s*\n", "\n", match[0])) for match in PARAGRAPH.finditer(text.strip())]
    if parts:
        parts[0] = vocabulary.start + parts[0]
        parts[-1] += vocabulary.eos[:1]
    for part in parts:
        for at in range(0, len(part), piece):
            yield Example.of(part[at : at + piece], [(0, piece)], prose=True)


def _split(examples: list[Example], chance: random.Random) -> tuple[list[Example], list[Example]]:
    """A copy of what is held out is not trained on either."""
    distinct = {example.tokens.tobytes(): example for example in examples}
    if len(distinct) < 2:
        raise UserError("There is too little here to learn from and to test on. Give a page or more.")
    wanted, held = min(HELD_OUT_TOKENS, HELD_OUT_SHARE * sum(len(e.tokens) for e in distinct.values())), {}
    for key in chance.sample([*distinct], len(distinct) - 1):
        held[key] = distinct[key]
        if (wanted := wanted - len(held[key].tokens)) <= 0:
            break
    return [example for example in examples if example.tokens.tobytes() not in held], [*held.values()]


def _pack(examples: list[Example], width: int, seed: int) -> list[Row]:
    """Prose runs on in blocks. Conversations share a row while they fit, so that nothing is spent on padding."""
    rows: list[Row] = []
    used = width
    dialogues = [example for example in examples if not example.prose]
    for example in random.Random(seed).sample(dialogues, len(dialogues)):
        if used + len(example.tokens) > width:
            rows.append([])
            used = 0
        rows[-1].append(example)
        used += len(example.tokens)
    if prose := [example.tokens for example in examples if example.prose]:
        stream = np.concatenate(prose)
        blocks = np.array_split(stream, -(-len(stream) // width))
        rows += [[Example(block, np.ones(len(block), np.bool_))] for block in blocks]
    return rows


def collate(rows: Sequence[Row]) -> dict[str, NDArray[np.int64]]:
    """Padding is masked by its place, never by its id: that is often the EOS's, which must keep its label."""
    width = max(sum(len(example.tokens) for example in row) for row in rows)
    tokens, positions = np.zeros((2, len(rows), width), np.int64)
    labels = np.full((len(rows), width), UNLABELLED)
    for at, row in enumerate(rows):
        start = 0
        for example in row:
            place = slice(start, start := start + len(example.tokens))
            # transformers keeps examples apart wherever the positions start again.
            tokens[at, place], positions[at, place] = example.tokens, np.arange(len(example.tokens))
            labels[at, place] = np.where(example.labelled, example.tokens, UNLABELLED)
            labels[at, place.start] = UNLABELLED  # nothing of its own comes before it
    return {"input_ids": tokens, "position_ids": positions, "labels": labels}
