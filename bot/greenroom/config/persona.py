"""A persona, as its YAML file describes it."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from pydantic import Field, field_validator, model_validator

from greenroom.config.base import Id, OneOrMore, Section, Text
from greenroom.config.decoding import Decoding
from greenroom.config.files import expand_home
from greenroom.engine.model_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from greenroom.errors import UserError
from greenroom.prompt.layout import ReplyLength
from greenroom.prompt.text import speaker_name

DEFAULT_PRESET = "balanced"
NAME_LENGTH, GREETING_LENGTH = 80, 1500
PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
PICTURE_MB = 8


class LoreEntry(Section):
    text: Text
    keys: OneOrMore[Text] = ()
    also: OneOrMore[Text] = ()
    always: bool = False
    match_case: bool = False

    @model_validator(mode="after")
    def _can_come_up(self) -> "LoreEntry":
        if not (self.keys or self.always):
            raise ValueError("this entry can never come up. Give it `keys`, or `always: true`.")
        return self


class Persona(Section):
    name: Text = Field(max_length=NAME_LENGTH)
    description: Text
    greeting: str = Field("", max_length=GREETING_LENGTH)
    avatar: str = Field("", max_length=2048)
    examples: str = ""
    instructions: str = ""
    reply_length: ReplyLength = "short"
    lore: tuple[LoreEntry, ...] = ()
    lore_depth: int = Field(3, ge=1, le=100)
    multiline: bool | None = None
    model: Text | None = None
    adapter: Text | None = None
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


class Adapter(NamedTuple):
    """A LoRA adapter's folder, and the model that it was trained on if it says."""

    folder: str
    base: str | None

    def fits(self, model: str) -> bool:
        return not self.base or _short_name(self.base) == _short_name(model)


def find_adapter(name: str, folder: Path) -> Adapter:
    path = (folder / expand_home(name.replace("\\", "/"))).absolute()
    try:
        config = json.loads((path / ADAPTER_CONFIG).read_bytes())
        (path / ADAPTER_WEIGHTS).stat()
        base = config.get("base_model_name_or_path")
        plain = config["peft_type"] == "LORA" and not config.get("use_dora")
    except (OSError, ValueError, KeyError, AttributeError):
        raise UserError(f"{path} needs {ADAPTER_CONFIG} and {ADAPTER_WEIGHTS}, as peft saves them.") from None
    if not plain:
        raise UserError(f"{path} is not a plain LoRA adapter. Merge it into its model, and name that in `model`.")
    return Adapter(str(path), base if isinstance(base, str) else None)


def _short_name(model: str) -> str:
    """One model goes by `gpt2`, `openai-community/gpt2`, a folder of that name, and its place in the hub's cache."""
    return re.split(r"--|[/\\]", re.sub(r"[/\\]snapshots[/\\].*", "", model).rstrip("/\\"))[-1].casefold()
