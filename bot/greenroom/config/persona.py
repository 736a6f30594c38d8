"""A persona, as its YAML file describes it."""

from pydantic import Field, field_validator

from greenroom.config.base import Id, Section, Text
from greenroom.config.decoding import Decoding
from greenroom.prompt.text import speaker_name

DEFAULT_PRESET = "balanced"


class Persona(Section):
    name: Text = Field(max_length=80)
    description: Text
    greeting: str = Field("", max_length=1500)
    avatar: str = ""
    examples: str = ""
    multiline: bool = False
    preset: Id = DEFAULT_PRESET
    decoding: Decoding = Decoding()

    @field_validator("name")
    @classmethod
    def _can_be_written_in_a_transcript(cls, name: str) -> str:
        if not speaker_name(name):
            raise ValueError("this name has no visible characters. Give it some.")
        return name
