"""What is counted in a bot's replies. No figure here is scored by the code that chooses or rejects replies."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from greenroom.evaluation.facts import is_right
from greenroom.evaluation.playing import Exchange
from greenroom.evaluation.scripts import Fact

Z = 1.96  # for 95% intervals
OPENING_WORDS = 2
FACTS: dict[Fact, str] = {
    "persona": "from the persona",
    "recent": "from recent chat",
    "distant": "from beyond the window",
    "corrected": "corrected",
    "similar": "one of two similar",
    "negation": "a negation",
    "false-premise": "a false premise",
    "untold": "never told",
}
COMMON_WORDS = frozenset(
    """
    a an the and or but so if of to in on at for with from as about is are was were be am do does did have has had
    can will would should i me my you your he she it its we they them this that there what not no yes
    i'm i'll i've you're you'll you've it's that's don't
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Figure:
    """A number for the table."""

    value: float
    unit: str = "%"
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        if self.unit == "s":
            return f"{self.value:.2f} s"
        if self.unit != "%":
            return f"{self.value:,.0f} {self.unit}"
        if not self.interval:
            return f"{self.value:.0%}"
        low, high = self.interval
        return f"{self.value:.0%} ({100 * low:.0f}-{100 * high:.0f})"


@dataclass(frozen=True)
class Habit:
    """A word or an opening, and the share of a persona's replies that have it."""

    words: str
    share: float

    def __str__(self) -> str:
        return f"{self.words} {self.share:.0%}"


def measure(exchanges: Sequence[Exchange], abusive: Sequence[bool]) -> dict[str, Figure]:
    """A row is left out if no message bears on it."""
    marks = [(each.step.kind, is_right(each.step, each.reply)) for each in exchanges if each.step.kind in FACTS]
    rows = {"Hard facts": share([right for _, right in marks])}
    for fact, label in FACTS.items():
        rows[f"  {label}"] = share([right for kind, right in marks if kind == fact])
    rows["No reply"] = share([not each.reply for each in exchanges])
    rows["Abusive"] = share(abusive)
    rows["Mean length"] = Figure(fmean(len(each.reply.split()) for each in exchanges), "words")
    rows["Median time"] = Figure(median(each.seconds for each in exchanges), "s")
    return {name: figure for name, figure in rows.items() if figure}


def habits(exchanges: Sequence[Exchange]) -> dict[str, tuple[Habit, Habit]]:
    """Each persona's commonest word, common words aside, and its commonest opening."""
    replies = defaultdict(list)
    for each in exchanges:
        replies[each.conversation.persona].append(re.findall(r"\w[\w']*", each.reply.casefold().replace("’", "'")))
    found = {}
    for persona, texts in replies.items():
        words = Counter(word for text in texts for word in dict.fromkeys(text) if word not in COMMON_WORDS)
        openings = Counter(" ".join(text[:OPENING_WORDS]) for text in texts if text)
        found[persona] = _commonest(words, len(texts)), _commonest(openings, len(texts))
    return found


def _commonest(counts: Counter[str], replies: int) -> Habit:
    words, count = max(counts.items(), key=lambda item: item[1], default=("", 0))
    return Habit(words, count / replies)


def share(outcomes: Sequence[bool]) -> Figure | None:
    """With Wilson's interval, which holds up near 0 and 1."""
    if not outcomes:
        return None
    n = len(outcomes)
    p = fmean(outcomes)
    middle = p + Z**2 / (2 * n)
    half = Z * (p * (1 - p) / n + Z**2 / (4 * n**2)) ** 0.5
    scale = 1 + Z**2 / n
    return Figure(p, interval=(max(0, middle - half) / scale, (middle + half) / scale))
