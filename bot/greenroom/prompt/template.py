"""The layout for a model with a chat template.

The template is rendered once, around placeholders, to learn the markup between turns. People's text never goes through
it. Messages and notes in a row share one user turn, since many templates insist that the roles alternate.
"""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.layout import Direction, Introduction, Layout, Line, Tokens
from greenroom.prompt.text import one_line, speaker_name

PLACEHOLDER = re.compile("PLACEHOLDER([0-9])")
MARKER = re.compile(r"<<?[^<>\s]+>>?|\[/?[A-Z_]+\]")
INSTRUCTION = "You are {name}, in a group chat. "
RULES = (
    "\n\nStay in character. Answer the last message in {length}, and never speak for anyone else. "
    "Text in [brackets] is what you remember: use it only if it helps, in your own words. "
    "If you were never told something, say so."
)
LENGTHS = {"short": "one or two short sentences", "medium": "a short paragraph", "long": "two or three paragraphs"}


class Markup(NamedTuple):
    to_system: str
    system_to_user: str
    user_to_assistant: str
    assistant_to_user: str
    to_reply: str


def read_markup(template: str, special_tokens: dict[str, str]) -> Markup:
    """Raises TemplateError if the template cannot show a conversation."""

    def refuse(reason: str) -> NoReturn:
        raise TemplateError(reason)

    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.globals.update(special_tokens, raise_exception=refuse, strftime_now=time.strftime)
    # transformers' own tag for marking what to train on adds no text.
    compiled = sandbox.from_string(re.sub(r"(\{%-?\s*)(end)?generation(?=\s*-?%\})", _as_if, template))

    def around(*turns: tuple[str, str]) -> Markup:
        messages = [{"role": role, "content": content} for role, content in turns]
        parts = PLACEHOLDER.split(compiled.render(messages=messages, add_generation_prompt=True, enable_thinking=False))
        if parts[1::2] != list("0123"):
            refuse("it leaves out a turn, or reorders them")
        return Markup(*parts[::2])

    rest = ("assistant", "PLACEHOLDER2"), ("user", "PLACEHOLDER3")
    try:
        markup = around(("system", "PLACEHOLDER0"), ("user", "PLACEHOLDER1"), *rest)
    except TemplateError:  # no system role, or one that moves with the last message
        markup = around(("user", "PLACEHOLDER0\n\nPLACEHOLDER1"), *rest)
    if markup.to_reply.rstrip().endswith("<think>"):  # reasoning would use up the reply's tokens
        return markup._replace(to_reply=markup.to_reply + "\n</think>\n\n")
    return markup


def _as_if(tag: re.Match[str]) -> str:
    return tag[1] + ("endif" if tag[2] else "if true")


class Templated(Layout):
    """The persona and its examples are the system message, and the chat is the user's and the assistant's turns."""

    instructed = True
    # A small model often answers as one of the members, unless its turn already begins with the persona's name.
    labels_own_turns = True

    def __init__(self, vocabulary: Vocabulary, markup: Markup) -> None:
        super().__init__(vocabulary)
        self._to_system, self._to_user, self._to_own, self._from_own, self._cue = map(vocabulary.encode_markup, markup)
        self._gap = " " if self.labels_own_turns else ""  # It belongs to the first token after the label.
        self.after_examples = self._to_user
        self._line_break = vocabulary.encode("\n")[-1:]
        end_of_turn = MARKER.search(markup.assistant_to_user)
        self.stop_strings = (end_of_turn[0] if end_of_turn else markup.assistant_to_user.rstrip() or "\n",)
        # The tokenizer reads its special tokens as text, but not its other added ones, nor markers that are plain text.
        markers = {*vocabulary.added.values(), *MARKER.findall("".join(markup))}
        self._marker_start = re.compile(
            "|".join(f"{re.escape(m[0])}(?={re.escape(m[1:])})" for m in markers if len(m.strip()) > 1) or "(?!)"
        )

    def around_own_words(self, persona: str) -> tuple[int, int]:
        written = (self.vocabulary.decode(self._from_own[:count]) for count in range(len(self._from_own)))
        head = len(self._to_own + self._label(persona))
        return head, sum(self.stop_strings[0] in text for text in written)

    def cue(self, persona: str) -> Tokens:
        return self._cue + self._label(persona)

    def begun(self, text: str) -> Tokens:
        return self._encode(self._gap + one_line(text))

    def note(self, text: str, limit: int) -> Tokens:
        return self._fit("[", one_line(text), "]", limit - 1) + self._line_break

    def said(self, name: str, text: str, own: bool, limit: int) -> Tokens:
        if own:
            head = self._to_own + self._label(name)
            return head + self._fit(self._gap, text, "", limit - len(head + self._from_own)) + self._from_own
        return self._fit(f"{name}: ", text, "", limit - 1) + self._line_break

    def join(self, pieces: Sequence[Tokens]) -> Tokens:
        """A user turn's last line has no line break."""
        tokens: list[int] = []
        after_line = False
        for at, piece in enumerate(filter(None, pieces)):
            own = any(piece[: len(markup)] == markup for markup in (self._to_own, self._cue))
            if own and after_line:
                tokens.pop()
            tokens += piece
            after_line = bool(at) and not own
        return tuple(tokens)

    def _label(self, persona: str) -> Tokens:
        return self._encode(f"{speaker_name(persona)}:") if self.labels_own_turns else ()

    def _introduction(self, name: str, direction: Direction, limit: int) -> Introduction:
        rules = RULES.format(length=LENGTHS[direction.reply_length])
        # The persona's own instructions come last, so that they overrule these. They leave room for the description.
        if instructions := self._longest_start("", one_line(direction.instructions), "", limit // 3):
            rules += f"\n\n{instructions}"
        return Introduction(before=self._to_system, head=INSTRUCTION.format(name=name), tail=rules, after=self._to_user)

    def _example(self, line: Line, persona: str) -> Tokens:
        """As turns, examples would be taken for things that have happened in this chat."""
        head = '\nYou might reply: "' if line.own else '\n\nIf someone said: "'
        return self._fit(head, line.text, '"', self.vocabulary.window)

    def _encode(self, text: str) -> Tokens:
        return self.vocabulary.encode(self._marker_start.sub(r"\g<0> ", text))
