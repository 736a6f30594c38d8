"""Rendering turns as tokens. Each piece is tokenised alone, so counts add up and are cached."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.text import SENTENCE_END, gist, one_line, speaker_name

Tokens = tuple[int, ...]
ReplyLength = Literal["short", "medium", "long"]

CHARACTERS_PER_TOKEN = 16  # far above real text; bounds the work spent on a huge paste


@dataclass(frozen=True, slots=True)
class Line:
    """A turn, as the persona that is about to speak sees it."""

    id: int
    speaker: str
    text: str
    own: bool = False


class Direction(NamedTuple):
    """What a persona asks of a model that can follow instructions."""

    instructions: str = ""
    reply_length: ReplyLength = "short"


NO_DIRECTION = Direction()


class Introduction(NamedTuple):
    """The markers and words that stand before a persona's description, and the words and markers after it."""

    before: Tokens
    head: str
    tail: str
    after: Tokens


class Layout(ABC):
    """How one kind of model is shown a persona and a conversation."""

    instructed = False  # the model was taught to answer, and to end its own turn
    stop_strings: tuple[str, ...] = ()
    after_examples: Tokens = ()  # the end of the opening, which the examples go before

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def turn(self, line: Line, persona: str, limit: int) -> Tokens:
        return _turn(self, line.speaker, line.text, line.own, persona, limit)

    def examples(self, text: str, persona: str) -> list[Tokens]:
        """Lines of `Name: text`. Any other line is a note."""
        found = []
        for line in filter(None, map(one_line, text.splitlines())):
            name, colon, said = line.partition(": ")
            if colon:
                found.append(self._example(Line(0, name, said, own=gist(name) == gist(persona)), persona))
            else:
                found.append(self.note(line, self.vocabulary.window))
        return found

    def opening(
        self, persona: str, description: str, limit: int, direction: Direction = NO_DIRECTION
    ) -> tuple[Tokens, bool]:
        """The persona's introduction, and whether it had to be cut: at a sentence end, if one fits."""
        before, head, tail, after = self._introduction(speaker_name(persona), direction, limit)
        text, limit = one_line(description), limit - len(before + after)
        kept = self._longest_start(head, text, tail, limit)
        if kept != text:
            ends = [end.end() for end in SENTENCE_END.finditer(text, 0, len(kept) + 1) if end.end() <= len(kept)]
            kept = text[: ends[-1]] if ends else kept
        return before + self._fit(head, kept, tail, limit) + after, kept != text

    def join(self, pieces: Sequence[Tokens]) -> Tokens:
        """Never longer than its pieces."""
        return tuple(chain(*pieces))

    def begun(self, text: str) -> Tokens:
        """The start of a reply, to follow the cue."""
        return self._encode(one_line(text))

    def around_own_words(self, persona: str) -> tuple[int, int]:
        """How many tokens of the persona's turn come before its words, and after the token that ends them."""
        return len(self.cue(persona)), 0

    @abstractmethod
    def cue(self, persona: str) -> Tokens: ...

    @abstractmethod
    def note(self, text: str, limit: int) -> Tokens: ...

    @abstractmethod
    def said(self, name: str, text: str, own: bool, limit: int) -> Tokens:
        """A turn whose name and text are already safe."""

    @abstractmethod
    def _introduction(self, name: str, direction: Direction, limit: int) -> Introduction: ...

    def _example(self, line: Line, persona: str) -> Tokens:
        return self.turn(line, persona, self.vocabulary.window)

    def _encode(self, text: str) -> Tokens:
        return self.vocabulary.encode(text)

    def _fit(self, head: str, text: str, tail: str, limit: int) -> Tokens:
        limit = max(limit, 1)
        if len(text) <= limit * CHARACTERS_PER_TOKEN:
            tokens = self._encode(head + text + tail)
            if len(tokens) <= limit:
                return tokens
        tokens = self._encode(f"{head}{self._longest_start(head, text, f'…{tail}', limit)}…{tail}")
        # In a tiny window even the name may not fit.
        return tokens if len(tokens) <= limit else tokens[: limit - 1] + tokens[-1:]

    def _longest_start(self, head: str, text: str, tail: str, limit: int) -> str:
        text = text[: max(limit, 0) * CHARACTERS_PER_TOKEN]
        while text and (excess := len(self._encode(head + text + tail)) - limit) > 0:
            shorter = self.vocabulary.decode(self._encode(text)[:-excess])
            text = text[: min(len(shorter), len(text) - 1)]
        return text


@lru_cache(maxsize=1 << 14)
def _turn(layout: Layout, speaker: str, text: str, own: bool, persona: str, limit: int) -> Tokens:
    name = speaker_name(persona if own else speaker) or "Someone"
    if not own and gist(name) == gist(speaker_name(persona)):
        name = "Guest"
    return layout.said(name, one_line(text), own, limit)


forget_turns = _turn.cache_clear
