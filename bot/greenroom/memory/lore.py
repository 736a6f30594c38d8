"""Lore: a persona's entries that enter the prompt when their keywords come up. A context hook."""

from collections.abc import Sequence

from greenroom.config.persona import LoreEntry
from greenroom.prompt.text import says
from greenroom.writing.scene import Note, Scene


async def lore_notes(scene: Scene) -> list[Note]:
    """What the newest message calls for goes first, since the allowance is small. Then the file's order counts."""
    persona = scene.role.persona
    newest, recent = ("\n".join(turn.text for turn in scene.history[-depth:]) for depth in (1, persona.lore_depth))
    now, lately = ([entry.text for entry in _called_for(persona.lore, text)] for text in (newest, recent))
    texts = dict.fromkeys(now + lately + [entry.text for entry in persona.lore if entry.always])
    return [Note(text) for text in texts]


def _called_for(lore: Sequence[LoreEntry], text: str) -> list[LoreEntry]:
    folded = text.casefold()

    def any_said(keys: Sequence[str], match_case: bool) -> bool:
        return any(says(text, key) if match_case else says(folded, key.casefold()) for key in keys)

    found = (entry for entry in lore if any_said(entry.keys, entry.match_case))
    return [entry for entry in found if not entry.also or any_said(entry.also, entry.match_case)]
