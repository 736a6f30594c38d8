"""Showing a reply in the terminal. Replies go to stdout and all else to stderr, so a pipe gets one line a message."""

import json
import sys
from typing import Literal

from greenroom.prompt.text import INVISIBLE, one_line
from greenroom.replies.frontend import Display, Publication, Reply
from greenroom.replies.notices import Notice
from greenroom.writing.scene import Draft

Style = Literal["stream", "line", "json"]


class TerminalDisplay(Display):
    """Prints one reply: word by word for a person, and whole for a pipe."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._printed = ""  # This much of the current line has been streamed.

    def draft(self, draft: Draft) -> None:
        if self._style == "stream":
            self._stream(f"{one_line(draft.role.persona.name)}: {draft.text}")

    async def publish(self, reply: Reply) -> Publication:
        text = reply.turn.text
        if not reply.completion:  # It is a greeting, which answers no line of input.
            tell(text)
        elif self._style == "stream":
            self._stream(f"{one_line(reply.role.persona.name)}: {text}\n")
        elif self._style == "json":
            details = reply.completion.details(reply.role.layout.vocabulary)
            print(json.dumps({"text": text, "persona": reply.role.id, **details}), flush=True)
        else:
            print(one_line(text), flush=True)
        return Publication()

    async def notice(self, notice: Notice) -> None:
        if not notice.failed:
            tell(notice.text)
        elif self._style == "json":
            print(json.dumps({"error": notice.text}), flush=True)
        else:
            self._stream(f"({notice.text})\n")

    def _stream(self, line: str) -> None:
        """Prints what is new, or starts a fresh line if the draft was taken back."""
        if line.startswith(self._printed):
            print(line.removeprefix(self._printed), end="", flush=True)
        else:
            print(f" [withdrawn]\n{line}", end="", flush=True)
        self._printed = "" if line.endswith("\n") else line


def tell(text: str) -> None:
    print(INVISIBLE.sub("", text).strip("\n"), file=sys.stderr, flush=True)
