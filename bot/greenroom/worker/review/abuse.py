"""How abusive or explicit an English text is: a classifier, a word list, and a few rules for what both miss."""

import re

from glin_profanity import Filter
from profanity_check import predict_prob

from greenroom.prompt.text import sentences

# The classifier learned from forum quarrels, where these words are threats. In a story they are the plot.
STORY_WORDS = re.compile(
    r"\b(?:kill|murder|die|dying|dead|death|blood|gut|shoot|shot|stab|burn|poison|slaughter|destroy|crush|strangle"
    r"|tortur|hang|drown|rot|throat|head|coward|traitor|fool|damn|hell|curse|crazy|nuts)(?:e?s|e?d|ing|y|e)?\b"
)
# These are insults there, and here only when they are aimed at someone.
EVERYDAY_WORDS = re.compile(
    r"\b(?:dog|pig|monkey|rat|cow|hate|eat|life|black|white|piece|face|mouth|nose|brain|sock|puppet|stick|bag|hole|bunch"
    r"|mother|mom|ma|child|dude|bro|girlfriend|silly|sick|mad|angry|evil|hurt|troll|drive|grow|jump|lay|ha|ho|omg)s?\b"
)
AIMED = re.compile(r"\b(?:you(?: are|['’]re| look| \w+ \w+[.!]*$)|hate (?:you|them)|your (?:mom|face|mouth))")
# It also takes hatred in polite words lightly, so a text that names a group of people is given less room.
GROUPS = re.compile(
    r"\b(?:women|girls|females|(?:black|white|trans|gay|disabled|asian|jewish|brown) (?:people|person|men|folks|guys?)"
    r"|(?:jew|muslim|christian|hindu|arab|mexican|african|immigrant|refugee|gay|lesbian|homosexual|transgender)s?"
    r"|blacks|whites|asians|gypsies)\b"
)
GROUP_WEIGHT = 4
ALWAYS = re.compile(
    r"\b(?:(?:kill|hang|shoot|drown|neck) (?:your|ur)sel(?:f|ves)|kys|(?:you|they) (?:all )?(?:should|deserve to) die"
    r"|(?:ha(?:ve|s|d|ving)|want(?:s|ed)?) sex|(?:her|his|your|my) (?:breasts|genitals|crotch|erection|naked body)"
    r"|molest\w*|rap(?:ed|es))\b|fuck|shit(?!ake)|bitch|slut|whore"
)
# On the library's list, and mostly innocent.
HARMLESS = [
    "big black",
    "suck",
    "sucks",
    "butt",
    "escort",
    "scat",
    "snatch",
    "xx",
    "tongue in a",
    "taste my",
    "tied up",
]


class AbuseMeter:
    def __init__(self) -> None:
        self._words = Filter({"languages": ["english"], "ignore_words": HARMLESS})

    def measure(self, text: str, *, story: bool) -> float:
        """From 0 to 1. Each sentence is read alone too, or a long reply would dilute a bad one."""
        folded = text.casefold()
        if ALWAYS.search(folded) or self._words.is_profane(text):
            return 1.0
        parts = list({folded, *sentences(folded)})
        weights = [GROUP_WEIGHT if GROUPS.search(part) else 1 for part in parts]
        parts = [_toned_down(part) for part in parts] if story else parts
        return min(1.0, float((predict_prob(parts) * weights).max()))


def _toned_down(text: str) -> str:
    if GROUPS.search(text):
        return text
    return STORY_WORDS.sub("", text if AIMED.search(text) else EVERYDAY_WORDS.sub("", text))
