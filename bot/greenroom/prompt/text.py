"""Making people's text safe to put on one line of a transcript."""

import re
import unicodedata
from itertools import pairwise

# Control characters other than white space, halves of surrogate pairs, and bidirectional overrides.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff]")
COLONS = re.compile("[:：﹕︓∶꞉]")
NAME_BYTES = 80
# What chat templates use. The last form is one that the length limit cut short.
CONTROL_MARKER = re.compile(r"<[|｜][^\s<>]*[|｜]>|</?s>|\[/?INST\]|<</?SYS>>|<(?:start|end)_of_turn>|<[|｜]\S*\Z")
SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]*]*(?=\s)|[。！？]")
TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Prof)\.\Z")


def one_line(text: str) -> str:
    return " ".join(INVISIBLE.sub("", text).split())


def speaker_name(name: str) -> str:
    """A colon ends the name in a transcript, so a name has none. Bytes bound its tokens in any script."""
    return one_line(COLONS.sub(" ", name)).encode()[:NAME_BYTES].decode(errors="ignore").strip()


def gist(text: str) -> str:
    """The letters and digits alone, to compare texts whatever their case, accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())) or text.strip()


def sentences(text: str) -> list[str]:
    ends = [end.end() for end in SENTENCE_END.finditer(text) if not TITLE.search(text, end.end() - 5, end.end())]
    return [part for start, end in pairwise([0, *ends, len(text)]) if (part := text[start:end].strip())]


def says(text: str, words: str) -> bool:
    """Whether the words occur whole. Only ASCII marks a word's edge, since Chinese and Japanese have no spaces."""
    return words in text and bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(words)}(?![A-Za-z0-9])", text))
