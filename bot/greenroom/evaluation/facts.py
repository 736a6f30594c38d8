"""Whether a reply has a hard fact right. This shares no code with what chooses replies."""

import re
from collections.abc import Sequence

from greenroom.evaluation.scripts import Step

# The ways to say that one was not told, such as "you haven't mentioned" and "I don't know".
ADMISSION = re.compile(
    r"(?:n't|\bnot|\bnever|\bno)\b(?: \w+){0,3} "
    r"(?:told|tell|said|say|mention\w*|shared?|given|gave|come up"
    r"|know|idea|clue|sure|recall|remember|heard|data|record)\b",
    re.IGNORECASE,
)


def is_right(step: Step, reply: str) -> bool:
    """A wrong word fails a reply, whatever else it holds. So does reading the question back."""
    reply = reply.replace("’", "'")
    if _has_any(step.wrong, reply) or reply.casefold() == step.text.casefold():
        return False
    if step.kind == "untold":
        return bool(ADMISSION.search(reply))
    return _has_any(step.expect, reply)


def _has_any(words: Sequence[str], reply: str) -> bool:
    """`spider` finds "spiders", but `bee` does not find "been"."""
    patterns = (rf"(?<![a-z0-9]){re.escape(word)}(?:e?s|ing|e?d)?(?![a-z0-9])" for word in words)
    return any(re.search(pattern, reply, re.IGNORECASE) for pattern in patterns)
