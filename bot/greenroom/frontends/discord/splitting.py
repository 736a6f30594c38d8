"""Splitting a long text into messages."""

import re

LIMIT = 2000  # code points
FENCE = re.compile(r"```(?:[\w+#-]{1,20}(?=\n))?")
CLOSE = "\n```"
BREAKS = ("\n\n", "\n", ". ", "! ", "? ", " ")


def split(text: str, limit: int = LIMIT) -> list[str]:
    """Breaks at a paragraph, line, sentence or word. A code block is closed at the break and reopened after it."""
    parts = []
    while len(text) > limit:
        room = limit - len(CLOSE)
        cut = next((at + len(mark) for mark in BREAKS if (at := text.rfind(mark, room // 2, room)) >= 0), room)
        while text[cut - 1 : cut + 1] == "``" and cut > room // 2:
            cut -= 1
        head, text = text[:cut].rstrip(), text[cut:]
        fences = FENCE.findall(f"{head}\n")
        if len(fences) % 2:
            head, text = head + CLOSE, f"{fences[-1]}\n{text}"
        parts.append(head)
    return [part for part in (*parts, text) if part.strip()]
