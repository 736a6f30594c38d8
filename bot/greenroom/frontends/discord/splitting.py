"""Splitting a long text into messages."""

import re

LIMIT = 2000  # Discord counts code points.
FENCE = re.compile(r"```(?:[\w+#-]{1,20}(?=\n))?")
CLOSE = "\n```"
BREAKS = ("\n\n", "\n", ". ", "! ", "? ", " ")


def split(text: str, limit: int = LIMIT) -> list[str]:
    """Breaks at a paragraph, line, sentence or word. A code block is closed at the break and reopened after it."""
    parts = []
    while len(text) > limit:
        cut = _best_cut(text, limit - len(CLOSE))
        head = text[:cut].rstrip()
        text = text[cut:]
        fences = FENCE.findall(f"{head}\n")
        if len(fences) % 2:
            head += CLOSE
            text = f"{fences[-1]}\n{text}"
        parts.append(head)
    return [part for part in (*parts, text) if part.strip()]


def _best_cut(text: str, longest: int) -> int:
    """The strongest break in the second half of the part, and never one inside a code fence's backticks."""
    cut = longest
    for mark in BREAKS:
        position = text.rfind(mark, longest // 2, longest)
        if position >= 0:
            cut = position + len(mark)
            break
    while text[cut - 1 : cut + 1] == "``" and cut > longest // 2:
        cut -= 1
    return cut
