"""Layouts for models that only continue text."""

from greenroom.prompt.layout import Direction, Introduction, Layout, Tokens
from greenroom.prompt.text import one_line, speaker_name


class Transcript(Layout):
    """For a base model: one `Name: text` line for each turn."""

    def cue(self, persona: str) -> Tokens:
        # No space after the colon: the space belongs to the reply's first token.
        return self._encode(f"{speaker_name(persona)}:")

    def begun(self, text: str) -> Tokens:
        return self._encode(f" {one_line(text)}")

    def note(self, text: str, limit: int) -> Tokens:
        return self._fit("[", one_line(text), "]\n", limit)

    def said(self, name: str, text: str, own: bool, limit: int) -> Tokens:
        return self._fit(f"{name}: ", text, "\n", limit)

    def _introduction(self, name: str, direction: Direction, limit: int) -> Introduction:
        return Introduction(before=self.vocabulary.start, head=f"A chat with {name}. ", tail="\n", after=())


class BareTurns(Layout):
    """For DialoGPT and its kind, which never saw a name: each turn is its text and an EOS."""

    def cue(self, persona: str) -> Tokens:
        return ()

    def note(self, text: str, limit: int) -> Tokens:
        return self.said("", one_line(text), False, limit)

    def said(self, name: str, text: str, own: bool, limit: int) -> Tokens:
        return self._fit("", text, "", limit - 1) + self.vocabulary.eos[:1]

    def _introduction(self, name: str, direction: Direction, limit: int) -> Introduction:
        return Introduction(before=self.vocabulary.start, head="", tail="", after=self.vocabulary.eos[:1])
