"""A persona, ready to speak."""

from dataclasses import dataclass, replace
from pathlib import Path

from greenroom.config.decoding import Decoding
from greenroom.config.persona import Persona
from greenroom.engine.request import SamplingParams
from greenroom.prompt.layout import Direction, Layout
from greenroom.prompt.window import Frame, frame

# The most tokens in a chat model's reply, where the preset sets no limit. The model usually stops well before.
REPLY_TOKENS = {"short": 200, "medium": 200, "long": 400}


@dataclass(frozen=True)
class ResolvedPersona:
    id: str
    persona: Persona
    preset: str
    decoding: Decoding  # the preset, and the persona's own over it
    picture: Path | None  # its avatar, if that is a file
    layout: Layout
    model: str = ""  # if it is not the bot's own
    adapter: str = ""  # its own adapter's folder, or the name of the shipped one

    @property
    def multiline(self) -> bool:
        return self.layout.instructed if self.persona.multiline is None else self.persona.multiline

    @property
    def reply_room(self) -> int:
        window = self.layout.vocabulary.window
        if self.layout.instructed and "max_new_tokens" not in self.decoding.model_fields_set:
            length = self.persona.reply_length
            return min(REPLY_TOKENS[length], window // (3 if length == "long" else 4))
        return min(self.decoding.max_new_tokens, window // 2)

    def sampling_params(self) -> SamplingParams:
        return replace(self.decoding.sampling_params(), max_new_tokens=self.reply_room)

    def frame(self) -> Frame:
        persona = self.persona
        return frame(
            self.layout,
            persona.name,
            persona.description,
            persona.examples,
            reply_room=self.reply_room,
            has_lore=bool(persona.lore),
            direction=Direction(persona.instructions, persona.reply_length),
        )

    def overflows(self) -> list[str]:
        """Warnings about what the window cannot hold."""
        frame, found = self.frame(), []
        if frame.was_cut:
            found.append(
                "the description leaves too little room for a conversation, so it is cut at the last sentence end "
                f"within {len(frame.opening)} tokens. Shorten it, move parts to `lore`, or lower max_new_tokens."
            )
        if len(frame.examples) < len(self.layout.examples(self.persona.examples, self.persona.name)):
            found.append(f"only the first {frame.example_tokens} tokens of the examples fit. Shorten them.")
        room = frame.notes_room
        if long := sum(len(self.layout.note(entry.text, 2 * room)) > room for entry in self.persona.lore):
            found.append(f"{long} lore entries are over the {room} tokens that all lore shares, and will be cut.")
        return [f"{self.id}: {text}" for text in found]
