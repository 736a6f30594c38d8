"""What the words of an English message say about it. Other languages get little from this, and lose nothing."""

import re
from difflib import SequenceMatcher

ALIKE = 0.8
WORD = re.compile(r"[^\W_]+")
ABOUT_ME = re.compile(r"\b(?:i|im|ive|me|my|mine|we|us|our)\b", re.IGNORECASE)
ABOUT_YOU = re.compile(r"\b(?:you|your|yours|u|ur|ye|yer)\b", re.IGNORECASE)
QUESTION = re.compile(
    r"[?？]|\b(?:whats?|which|whos?|whose|wheres?|how (?:many|much|old|long)|(?:you|u) (?:\w+ )?(?:remember|recall))\b"
    r"|(?:^|[.!,*] )(?:(?:ok|so|and|hey|wait) )?"
    r"(?:when|why|how|(?:do|did|are|can|am) (?:you|i)|does|is there|(?:tell|remind) me)\b",
    re.IGNORECASE,
)
COMMON = frozenset(
    WORD.findall("""
    a an the and or but if so of to in on at by for with from as into about up out than then too very just also again
    is are was were be been am do does did have has had can could will would should ll ve re s t m d don didn
    doesn haven hasn isn aren wasn won
    i me my mine you your yours he him his she her it its we us our they them their this that these those
    what whats which who whom whose when where why how there here not no yes any some all ok lol
    got get called named name
    """)
)


def key_words(text: str) -> dict[str, str]:
    """The words that carry meaning, as written, by a rough stem."""
    return {_stem(word.lower()): word for word in WORD.findall(text) if word.lower() not in COMMON}


def looks_english(text: str) -> bool:
    """In English chat, about half of the words are common ones."""
    words = WORD.findall(text.lower())
    return 4 * sum(word in COMMON for word in words) > len(words)


def runs(text: str, length: int) -> list[tuple[str, ...]]:
    """Every run of that many words."""
    words = re.findall(r"[\w'’]+", text.casefold())
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]


def alike(one: str, other: str) -> bool:
    """Whether one is the other nearly word for word. Two people can both say "Good morning"."""
    if not 0.7 * len(one) <= len(other) <= 1.4 * len(one) or len(words := runs(one, 1)) < 3:
        return False
    matcher = SequenceMatcher(None, words, runs(other, 1))
    return matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE


def _stem(word: str) -> str:
    return word[:3] + re.sub(r"(?:ing|ed|es|s|e)$", "", word[3:])
