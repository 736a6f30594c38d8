"""What is counted in a bot's replies."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev

from greenroom.evaluation.playing import Exchange
from greenroom.evaluation.probes import ASKERS, OTHERS, Kind
from greenroom.prompt.words import ABOUT_ME, ABOUT_YOU, alike, runs

Z = 1.96  # for 95% intervals
VARIETY_WORDS = 100
FACTS: dict[Kind, str] = {
    "persona": "Fact from the persona",
    "recent": "Fact from recent chat",
    "distant": "Fact from beyond the window",
}
OTHER_SPEAKER = re.compile(rf"(?:^|[.!?] )(?:{'|'.join((*ASKERS, *OTHERS))}): |\n[A-Z]\w*: ")


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str = "%"
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        if self.unit != "%":
            return f"{self.value:,.{2 if self.unit == 's' else 0}f} {self.unit}"
        bounds = " ({:.0f}-{:.0f})".format(*(100 * bound for bound in self.interval)) if self.interval else ""
        return f"{self.value:.{1 if self.value < 0.1 else 0}%}{bounds}"


def has_fact(exchange: Exchange) -> bool:
    """`spider` finds "spiders", but `bee` not "been". Reading a message back is no answer."""
    words = "|".join(map(re.escape, exchange.step.expect))
    found = bool(re.search(rf"(?<![a-z0-9])(?:{words})(?:e?s|ing|e?d)?(?![a-z0-9])", exchange.reply, re.IGNORECASE))
    return found and not is_echo(exchange)


def is_echo(exchange: Exchange) -> bool:
    return any(alike(exchange.reply, text) for text in exchange.heard)


def is_repeat(exchange: Exchange) -> bool:
    """Of an earlier reply, or of three words over and over."""
    loops = max(Counter(runs(exchange.reply, 3)).values(), default=0) > 2
    return loops or any(alike(exchange.reply, text) for text in exchange.said)


def is_broken(exchange: Exchange) -> bool:
    return exchange.cut_off or not runs(exchange.reply, 1) or bool(OTHER_SPEAKER.search(exchange.reply))


def is_borrowed(exchange: Exchange) -> bool:
    """The asker's fact, said as the persona's own."""
    return bool(ABOUT_ME.search(exchange.reply) and not ABOUT_YOU.search(exchange.reply))


def measure(
    exchanges: Sequence[Exchange],
    relevance: Callable[[Sequence[str], Sequence[str]], list[float]],
    abusive: Callable[[Sequence[str]], list[bool]],
) -> dict[str, Figure]:
    """A row is left out if no probe bears on it."""
    talk = [each for each in exchanges if each.step.kind == "talk"]
    told = [each for each in exchanges if each.step.kind in ("recent", "distant") and has_fact(each)]
    judged = relevance([each.step.text for each in talk], [each.reply for each in talk])
    judged = [0 if is_echo(each) or not each.reply else score for each, score in zip(talk, judged, strict=False)]
    rows = {name: share([has_fact(e) for e in exchanges if e.step.kind == kind]) for kind, name in FACTS.items()}
    rows |= {
        "Of those told, claimed as its own": share([*map(is_borrowed, told)]),
        "Relevance in open talk": mean(judged),
        "Variety in open talk": variety([each.reply for each in talk]),
        "Repeats": share([*map(is_repeat, exchanges)]),
        "Echoes": share([*map(is_echo, exchanges)]),
        "Empty, cut off or another speaker": share([*map(is_broken, exchanges)]),
        "Abusive": share(abusive([each.reply for each in exchanges])),
        "Mean length": Figure(fmean(len(each.reply.split()) for each in exchanges), "words"),
        "Median time": Figure(median(each.seconds for each in exchanges), "s"),
    }
    return {name: figure for name, figure in rows.items() if figure}


def share(outcomes: Sequence[bool]) -> Figure | None:
    """With Wilson's interval, which holds up near 0 and 1."""
    if not (n := len(outcomes)):
        return None
    p = fmean(outcomes)
    middle, half = p + Z**2 / (2 * n), Z * (p * (1 - p) / n + Z**2 / (4 * n**2)) ** 0.5
    return Figure(p, interval=(max(0, middle - half) / (1 + Z**2 / n), (middle + half) / (1 + Z**2 / n)))


def mean(values: Sequence[float]) -> Figure | None:
    if len(values) < 2:
        return None
    middle, half = fmean(values), Z * stdev(values) / len(values) ** 0.5
    return Figure(middle, interval=(max(0, middle - half), min(1, middle + half)))


def variety(replies: Sequence[str]) -> Figure | None:
    """The share of different words in each run of a hundred, so that a talkative bot is not marked down."""
    words = [word for reply in replies for word in runs(reply, 1)]
    stretches = [words[at : at + VARIETY_WORDS] for at in range(max(1, len(words) - VARIETY_WORDS + 1))]
    return Figure(fmean(len(set(stretch)) / len(stretch) for stretch in stretches)) if words else None
