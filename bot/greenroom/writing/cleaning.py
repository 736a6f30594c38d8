"""From what the model wrote to what people may see."""

import re
from collections.abc import Iterable

from greenroom.prompt.text import CONTROL_MARKER, INVISIBLE, SENTENCE_END, sentences, speaker_name

THINKING = re.compile(r"<(think(?:ing)?)>.*?(?:</\1>|\Z)|\A.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
ANY_SPEAKER = re.compile(r"[A-Z][\w.'-]*(?: [A-Z][\w.'-]*){0,2}: ")
WORD_END = re.compile(r"\S(?=\s)")


class Cleaner:
    def __init__(self, persona: str, speakers: Iterable[str], multiline: bool, stop_strings: tuple[str, ...]) -> None:
        self._own_label = f"{speaker_name(persona)}:"
        self._labels = tuple(sorted({f"{name}:" for name in map(speaker_name, (persona, *speakers)) if name}))
        self._multiline = multiline
        self.stop_strings = stop_strings + (tuple(f"\n{label}" for label in self._labels) if multiline else ("\n",))

    def final(self, raw: str) -> str:
        text = THINKING.sub("", INVISIBLE.sub("", raw).replace("\ufffd", ""))
        text = next((part for part in CONTROL_MARKER.split(text) if part.strip()), "")
        first, *others = text.strip().removeprefix(self._own_label).strip().splitlines() or [""]
        for at in (0, *(end.end() for end in SENTENCE_END.finditer(first))):
            if first[at:].lstrip().startswith(self._labels):
                return first[:at]
        lines, in_code = [first], "```" in first
        for line in others if self._multiline else ():
            if not in_code and (line.lstrip().startswith(self._labels) or ANY_SPEAKER.match(line.lstrip())):
                break
            in_code ^= line.count("```") % 2 == 1
            lines.append(line)
        return "\n".join(lines).strip()

    def finish(self, begun: str, more: str, *, cut_off: bool) -> str:
        """A reply that ran into its length limit ends at its last whole sentence, or else trails off."""
        text = self.final(begun + more)
        if not (cut_off and text) or text == self.final(f"{begun}{more} x"):  # cleaning ended it sooner
            return text
        if text.count("```") % 2:
            return f"{text}\n```"
        kept = f"{text} x".removesuffix(sentences(f"{text} x")[-1]).strip()
        return kept if len(kept) > len(begun) and not kept.count("```") % 2 else f"{text.rstrip(',;:- ')}…"

    def so_far(self, raw: str, *, whole_sentences: bool) -> str:
        """The part of an unfinished reply that the rest cannot take back."""
        doubtful = (
            size
            for stop in self.stop_strings + self._labels
            for size in range(1, len(stop) + 1)
            if raw.endswith(stop[:size])
        )
        settled = len(raw) - max(doubtful, default=0)
        if "\n" in raw:  # any later line may yet turn out to be another speaker's
            settled = min(settled, raw.rindex("\n"))
        ends = (end.end() for end in (SENTENCE_END if whole_sentences else WORD_END).finditer(raw))
        return self.final(raw[: max((end for end in ends if end <= settled), default=0)])
