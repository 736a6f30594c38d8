"""Links and invites that the model made up are not posted. A veto hook."""

import re

from greenroom.writing.scene import Scene

# What Discord makes clickable, and what people would paste into a browser.
LINK = re.compile(
    r"(?:https?://|www\.|discord(?:app)?\.(?:gg|com/invite)/)[^\s<>()\[\]\"]*[^\s<>()\[\]\".,;:!?'*]", re.IGNORECASE
)


async def made_up_link(scene: Scene, text: str) -> bool:
    """A link that the persona's file or a person has given is not made up."""
    if not (links := LINK.findall(text)):
        return False
    persona = scene.role.persona
    given = [persona.description, persona.examples, persona.greeting, *(entry.text for entry in persona.lore)]
    given += [turn.text for turn in scene.history if not turn.persona] + [note.text for note in scene.notes]
    return not set(links) <= set(LINK.findall("\n".join(given)))
