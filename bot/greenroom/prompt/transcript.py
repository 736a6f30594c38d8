"""Rendering turns for a base model: one `Name: text` line each."""

import re
from dataclasses import dataclass
from functools import lru_cache

from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.text import gist, one_line, speaker_name

Tokens = tuple[int, ...]

CHARACTERS_PER_TOKEN = 16  # far above real text; bounds the work spent on a huge paste
SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]*]*(?=\s)|[。！？]")


@dataclass(frozen=True, slots=True)
class Line:
    """A turn, as the persona that is about to speak sees it."""

    id: int
    speaker: str
    text: str
    own: bool = False


class Transcript:
    """Each line is tokenised alone, with its line break, so counts add up exactly and are cached."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._line = lru_cache(maxsize=1 << 14)(self._render)

    def forget(self) -> None:
        self._line.cache_clear()

    def turn(self, line: Line, persona: str, limit: int) -> Tokens:
        return self._line(line.speaker, line.text, line.own, persona, limit)

    def cue(self, persona: str) -> Tokens:
        # No space after the colon: the space belongs to the reply's first token.
        return self.vocabulary.encode(f"{speaker_name(persona)}:")

    def note(self, text: str, limit: int) -> Tokens:
        return self._fit("[", one_line(text), "]\n", limit)

    def examples(self, text: str) -> list[Tokens]:
        return [self.vocabulary.encode(f"{line}\n") for line in map(one_line, text.splitlines()) if line]

    def opening(self, persona: str, description: str, limit: int) -> tuple[Tokens, bool]:
        """The persona's introduction, and whether it had to be cut: at a sentence end, if one fits."""
        head, tail = f"A chat with {speaker_name(persona)}. ", "\n"
        text = one_line(description)
        limit -= len(self.vocabulary.start)
        kept = self._longest_start(head, text, tail, limit)
        if kept != text:
            ends = [end.end() for end in SENTENCE_END.finditer(text, 0, len(kept) + 1) if end.end() <= len(kept)]
            kept = text[: ends[-1]] if ends else kept
        return self.vocabulary.start + self._fit(head, kept, tail, limit), kept != text

    def _render(self, speaker: str, text: str, own: bool, persona: str, limit: int) -> Tokens:
        name = speaker_name(persona if own else speaker) or "Someone"
        if not own and gist(name) == gist(speaker_name(persona)):
            name = "Guest"
        return self._fit(f"{name}: ", one_line(text), "\n", limit)

    def _fit(self, head: str, text: str, tail: str, limit: int) -> Tokens:
        if len(text) <= limit * CHARACTERS_PER_TOKEN:
            tokens = self.vocabulary.encode(head + text + tail)
            if len(tokens) <= limit:
                return tokens
        tokens = self.vocabulary.encode(f"{head}{self._longest_start(head, text, f'…{tail}', limit)}…{tail}")
        # In a tiny window even the name may not fit.
        return tokens if len(tokens) <= limit else tokens[: limit - 1] + tokens[-1:]

    def _longest_start(self, head: str, text: str, tail: str, limit: int) -> str:
        text = text[: limit * CHARACTERS_PER_TOKEN]
        while text and (excess := len(self.vocabulary.encode(head + text + tail)) - limit) > 0:
            shorter = self.vocabulary.decode(self.vocabulary.encode(text)[:-excess])
            text = text[: min(len(shorter), len(text) - 1)]
        return text
