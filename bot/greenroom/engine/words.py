"""Word bias and banned words. They go by spelling, so another case or another split into tokens is no way round."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate

from greenroom.engine.vocabulary import Vocabulary

SEPARATOR = b"\xff\xff"  # in no UTF-8 text


class _Spellings:
    """Every token's bytes in one string, for a regular expression to search."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        pieces = [SEPARATOR + piece.lower() for piece in vocabulary.pieces]
        self._text = b"".join(pieces) + SEPARATOR
        self._ends = list(accumulate(map(len, pieces)))

    def ending_a_word(self, rest: bytes, *, inside: bool) -> list[int]:
        """Tokens that start with `rest`, or hold it `inside` from a word's start, and do not go on with a letter."""
        pattern = re.escape(rest if inside else SEPARATOR + rest) + (rb"(?![a-z0-9])" if rest[-1:].isalnum() else b"")
        starts = (match.start() for match in re.finditer(pattern, self._text))
        if inside:
            starts = (at for at in starts if self._text[at - 1] != 0xFF and _starts_word(self._text, at))
        return [bisect_right(self._ends, at) for at in starts]


class WordBias:
    def __init__(self, vocabulary: Vocabulary, words: tuple[tuple[str, float], ...]) -> None:
        spellings = _spellings(vocabulary)
        self._starting_with = lru_cache(None)(lambda rest: spellings.ending_a_word(rest, inside=False))
        self._always: dict[int, float] = {}
        self._endings: dict[bytes, list[tuple[bytes, float]]] = defaultdict(list)
        self._leads: dict[bytes, dict[int, float]] = defaultdict(dict)
        self.reach = 1  # how many bytes of the text so far can matter
        for word, bias in words:
            # bytes.lower() knows only ASCII, so other scripts get their cases spelt out.
            for form in {case.encode().lower() for case in (word, word.lower(), word.capitalize(), word.upper())}:
                self.reach = max(self.reach, len(form) + 1)
                _merge(self._always, spellings.ending_a_word(form, inside=True), bias)
                for split in range(len(form)):
                    self._endings[form[:split]].append((form[split:], bias))
            if bias > 0:  # a favoured word of several tokens needs help to begin, too
                tokens = vocabulary.encode(f" {word}")
                for count, token in enumerate(tokens[:-1]):
                    begun = b"".join(map(vocabulary.piece, tokens[:count])).lower().lstrip()
                    _merge(self._leads[begun] if count else self._always, [token], bias)

    def after(self, tail: bytes) -> dict[int, float]:
        """The bias of each affected token, given the text so far."""
        tail = tail.lower()
        biases = self._always.copy()
        for at in range(max(0, len(tail) - self.reach + 1), len(tail) + 1):
            for rest, bias in self._endings.get(tail[at:], ()):
                if _starts_word(tail + rest, at):
                    _merge(biases, self._starting_with(rest), bias)
            for token, bias in self._leads.get(tail[at:], {}).items():
                _merge(biases, [token], bias)
        return biases


def _starts_word(text: bytes, at: int) -> bool:
    return at == 0 or not text[at - 1 : at + 1].isalnum()


def _merge(biases: dict[int, float], tokens: list[int], bias: float) -> None:
    """Where two words claim a token the lower bias holds, so a ban always wins."""
    for token in tokens:
        biases[token] = min(bias, biases.get(token, bias))


_spellings = lru_cache(4)(_Spellings)
word_bias = lru_cache(64)(WordBias)
