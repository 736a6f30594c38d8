"""Greenroom: a self-hosted Discord bot whose personas talk through a local language model.

The names here are the public API: see docs/api.md. They load on first use, so that the workers import only their own.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from greenroom.api import Greenroom, NoReply, Note, Persona, Scene, Turn, UserError, open

__all__ = ["Greenroom", "NoReply", "Note", "Persona", "Scene", "Turn", "UserError", "open"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'greenroom' has no attribute '{name}'")
    return getattr(import_module("greenroom.api"), name)
