"""Card macros, resolved once: a persona talks to a whole channel, and its prompt must not change between replies."""

import re

MACRO = re.compile(r"\{\{([^{}]*)\}\}|<(bot|char|user|start)>", re.IGNORECASE)
MOST_NESTING = 3


class Macros:
    def __init__(self, character: str) -> None:
        self._character = character
        self.unknown: set[str] = set()

    def resolve(self, text: str, user: str) -> str:
        for _ in range(MOST_NESTING):
            text = MACRO.sub(lambda found: self._value(found[1] or found[2] or "", user), text)
        return "\n".join(line.rstrip() for line in text.splitlines()).strip()

    def _value(self, macro: str, user: str) -> str:
        name, _, argument = macro.strip().partition(":")
        match name.strip().lower():
            case "char" | "bot":
                return self._character
            case "user":
                return user
            case "random" | "pick":
                return re.split(r"(?<!\\),|::", argument.lstrip(":"))[0].replace("\\,", ",").strip()
            case "roll" if sides := re.fullmatch(r"[dD]?(\d{1,9})", argument.strip()):
                return str((int(sides[1]) + 1) // 2)
            case other if other not in ("start", "original", "comment") and not other.startswith("//"):
                self.unknown.add(other[:30])
        return ""
