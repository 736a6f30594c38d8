"""`config.yaml`: its keys, and where it is found."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, field_validator, model_validator

from greenroom import packaged
from greenroom.config.access import DiscordSettings
from greenroom.config.base import Id, OneOrMore, Section, Text
from greenroom.config.credentials import DATABASE_KEY, find_secret
from greenroom.config.decoding import Preset
from greenroom.config.document import Document
from greenroom.config.files import expand_home, read_text
from greenroom.config.filtering import FilterSettings
from greenroom.prompt.layout import Layout
from greenroom.prompt.loading import Format, load_layout

SQLITE = "sqlite:///"
NEED_RESTART = ("model", "database", "personas", "extensions", "discord.message_content")


class RaySettings(Section):
    address: Text = "auto"
    workers: int | None = Field(None, ge=1, le=1024)


class ModelSettings(Section):
    name: Text = "openai-community/gpt2-medium"
    device: str = "auto"
    precision: Literal["auto", "float32", "float16", "bfloat16", "int8"] = "auto"
    format: Format = "auto"
    window: int | None = Field(None, ge=256)
    cache_mb: int | None = Field(None, ge=1)
    threads: int | None = Field(None, ge=1, le=256)
    max_loaded: int = Field(2, ge=2)
    ranker: Text = "Xenova/all-MiniLM-L6-v2"
    max_queue: int = Field(64, ge=1)
    hang_seconds: float = Field(120, gt=0)
    url: Text | None = None
    tokenizer: Text | None = None
    extra_keys: OneOrMore[Literal["top_k", "min_p", "typical_p", "repetition_penalty"]] = ()
    ray: RaySettings | None = None

    def layout(self) -> Layout:
        if not self.url:
            return load_layout(self.name, self.window, self.format)
        from greenroom.prompt.remote import remote_layout

        return remote_layout(self.name, self.tokenizer, self.window, self.format)

    @model_validator(mode="after")
    def _one_place(self) -> "ModelSettings":
        if self.url and self.ray:
            raise ValueError("url and ray are two places to run the model. Remove one.")
        return self

    @field_validator("url")
    @classmethod
    def _api_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.port == 0:
            raise ValueError("this should be like http://localhost:11434/v1. A key goes in GREENROOM_API_KEY.")
        return parts._replace(path=re.sub(r"(/chat)?/completions$", "", parts.path.rstrip("/")) or "/v1").geturl()

    @field_validator("device")
    @classmethod
    def _known_device(cls, device: str) -> str:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]+)?", device.lower()):
            raise ValueError(f"'{device}' is not a device. Use auto, cuda, cuda:N, mps or cpu.")
        return device.lower()


class ChatSettings(Section):
    replies_per_minute: int = Field(20, ge=0)
    bot_turns: int = Field(5, ge=1)
    burst_seconds: float = Field(1.0, ge=0, le=30)
    keep_days: float | None = Field(None, gt=0)
    recall: bool = True


class Settings(Section):
    discord: DiscordSettings = DiscordSettings()
    chat: ChatSettings = ChatSettings()
    filter: FilterSettings = FilterSettings()
    model: ModelSettings = ModelSettings()
    database: str = f"{SQLITE}data/greenroom.db"
    personas: Text = "personas"
    extensions: OneOrMore[Text] = ()
    default_persona: Id | None = None
    presets: dict[
        Id, Annotated[Preset, BeforeValidator(lambda v: {} if v is None else v, json_schema_input_type=Preset | None)]
    ] = Field(default_factory=dict)

    @field_validator("database")
    @classmethod
    def _sqlite_file(cls, url: str) -> str:
        if not url.startswith(SQLITE) or url.removeprefix(SQLITE) in ("", ":memory:"):
            raise ValueError(f"this must name an SQLite file, such as {SQLITE}data/greenroom.db.")
        return url


def model_name(name: str, beside: Path) -> str:
    """A folder's whole path, or else a Hugging Face id as it is."""
    folder = beside / expand_home(name)
    return str(folder.resolve()) if folder.is_dir() else name


@dataclass(frozen=True)
class Config:
    """The settings, with their paths resolved."""

    path: Path
    document: Document
    settings: Settings

    @classmethod
    def load(cls, path: Path | None = None) -> "Config":
        """Reads `path`, else `./config.yaml`, else the packaged defaults."""
        if path is None:
            path = next(filter(Path.exists, map(Path, ("config.yaml", "config.yml"))), packaged.CONFIG)
            if path is packaged.CONFIG:
                home = user_data_path("greenroom", appauthor=False)
                return cls(path, Document(str(path), ""), Settings(database=f"{SQLITE}{home / 'greenroom.db'}"))
        document = Document(str(path), read_text(path))
        return cls(path, document, document.parse(Settings))

    @property
    def model(self) -> ModelSettings:
        model = self.settings.model
        keys = ("ranker", "tokenizer" if model.url else "name")  # a server's name for its model is no path of ours
        names = {key: model_name(name, self.path.parent) for key in keys if (name := getattr(model, key))}
        return model.model_copy(update=names)

    @property
    def database_key(self) -> str | None:
        return find_secret(DATABASE_KEY, self.path.parent)

    @property
    def database(self) -> Path:
        return self._resolve(self.settings.database.removeprefix(SQLITE))

    @property
    def personas(self) -> Path:
        folder = self._resolve(self.settings.personas)
        return folder if folder.exists() or "personas" in self.settings.model_fields_set else packaged.PERSONAS

    def _resolve(self, path: str) -> Path:
        return self.path.parent / expand_home(path)
