"""Logging to stderr."""

import logging
import re
import sys
from contextlib import suppress

# A network error can quote the address of a webhook or an interaction, which ends in its token.
TOKEN_IN_URL = re.compile(r"(/(?:webhooks|interactions)/\d+/)[\w.-]+")


class _Redacting(logging.Formatter):
    def __init__(self, secret: str | None) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secret = secret

    def format(self, record: logging.LogRecord) -> str:
        line = TOKEN_IN_URL.sub(r"\1<token>", super().format(record))
        return line.replace(self._secret, "<token>") if self._secret else line


class _Stderr(logging.Handler):
    """Looks up sys.stderr each time, since the terminal chat swaps it to keep log lines off the line being typed."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            print(self.format(record), file=sys.stderr, flush=True)


def start_logging(secret: str | None = None) -> None:
    """Libraries stay at WARNING: below it, discord.py prints messages and webhook tokens."""
    handler = _Stderr()
    handler.setFormatter(_Redacting(secret))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("greenroom").setLevel(logging.INFO)
