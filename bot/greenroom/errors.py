"""Errors that are shown to people as they are."""

from collections.abc import Iterable
from difflib import get_close_matches

LISTED = 12


class UserError(Exception):
    """Something the user can fix. The message names the cause and the remedy, and needs no traceback."""


class StoreError(UserError):
    """The database cannot be read or written just now."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points from a misspelt word to the right one."""
    known = sorted(choices)
    if close := get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known[:LISTED])}{', ...' if len(known) > LISTED else ''}."
