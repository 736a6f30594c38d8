"""A persona, as its YAML file describes it."""

from pathlib import Path

from pydantic import Field, field_validator

from greenroom.config.base import Id, Section, Text
from greenroom.config.decoding import Decoding
from greenroom.errors import UserError
from greenroom.prompt.text import speaker_name

DEFAULT_PRESET = "balanced"
PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
PICTURE_MB = 8


class Persona(Section):
    name: Text = Field(max_length=80)
    description: Text
    greeting: str = Field("", max_length=1500)
    avatar: str = Field("", max_length=2048)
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


def find_picture(avatar: str, folder: Path) -> Path | None:
    """None if there is no avatar, or it is a URL."""
    if not avatar or avatar.startswith(("https://", "http://")):
        return None
    path = folder / avatar.replace("\\", "/")
    try:
        with path.open("rb") as file:
            is_picture = file.read(4).startswith(PICTURE_SIGNATURES)
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}). Give a URL, or a file beside this one.") from None
    if not is_picture or path.stat().st_size > PICTURE_MB * 10**6:
        raise UserError(f"{path} is not a PNG, JPEG or GIF of up to {PICTURE_MB} MB. Save it as one.")
    return path
