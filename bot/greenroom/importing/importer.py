"""From a file to a saved persona or preset, and a report of what happened."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from greenroom import packaged
from greenroom.config.decoding import Decoding, Preset
from greenroom.config.document import Document
from greenroom.config.files import MAX_BYTES
from greenroom.config.findings import describe, explain
from greenroom.config.persona import Persona
from greenroom.config.settings import Config
from greenroom.config.writing import as_yaml
from greenroom.errors import UserError
from greenroom.importing.cards import NAME_KEYS, Card, as_persona, card_fields
from greenroom.importing.saving import id_from, save_persona, save_preset
from greenroom.importing.sources import open_source
from greenroom.personas.catalog import all_presets
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.layout import Layout
from greenroom.prompt.text import one_line

Model = TypeVar("Model", bound=BaseModel)

PRESET_KEYS = Decoding.model_fields.keys() - {"max_length"}


def import_file(path: Path, config: Config, layout: Layout, id: str | None) -> list[str]:
    source = open_source(path)
    fields = card_fields(source.fields)
    try:
        if not PRESET_KEYS.isdisjoint(fields):
            return _import_preset(path, fields, config, id_from(id or path.stem), layout.vocabulary.window)
        if any(key in fields for key in NAME_KEYS):
            return _import_card(path, fields, source.picture, config, layout, id)
    except OSError as error:
        raise UserError(f"{error.filename}: cannot be written ({error.strerror}). Check the folder.") from None
    raise UserError(f"{path}: this has neither a character's name nor any decoding key that Greenroom knows.")


def _import_card(
    path: Path, fields: dict[str, Any], picture: bytes | None, config: Config, layout: Layout, id: str | None
) -> list[str]:
    if config.personas is packaged.PERSONAS:
        raise UserError("There is no personas folder to import into. Run `greenroom init` first.")
    card = _validated(path, Card, fields)
    values, left_out = as_persona(card, fields)
    id = id_from(id or card.name)
    credit = f", a card by {one_line(card.creator)[:80]}" if card.creator else ""
    text = f"# Imported from {one_line(path.name)}{credit}.\n" + as_yaml(
        values | ({"avatar": f"{id}.png"} if picture else {})
    )
    if len(text.encode()) > MAX_BYTES:
        raise UserError(f"{path}: as a persona it would be over the limit of {MAX_BYTES // 10**6} MB. Shorten it.")
    persona = _validated(path, Persona, Document(str(path), text).data)  # exactly as the bot will read it
    report = [f"Wrote {save_persona(config.personas, id, text, picture)}. Try it: greenroom chat --persona {id}"]
    role = ResolvedPersona(id, persona, persona.preset, all_presets(config.settings)[persona.preset], None, layout)
    return report + _left_out(left_out) + role.overflows()


def _import_preset(path: Path, fields: dict[str, Any], config: Config, id: str, window: int) -> list[str]:
    if config.path is packaged.CONFIG:
        raise UserError("There is no config.yaml to import into. Run `greenroom init` first.")
    if id in all_presets(config.settings):
        raise UserError(f"There is a preset '{id}' already, and it was left as it is. Choose another id with --id.")
    known = {"do_sample": True} | {key: value for key, value in fields.items() if key in PRESET_KEYS}
    left_out = [one_line(key)[:40] for key in fields if key not in PRESET_KEYS]
    values = _validated(path, Preset, known).model_dump(mode="json", exclude_unset=True)
    if values.get("max_new_tokens", 0) > window // 2:
        left_out.append(f"max_new_tokens ({values.pop('max_new_tokens')} leaves no room for the chat)")
    save_preset(config, id, {"description": f"Imported from {one_line(path.name)}."} | values)
    return [f"Added the preset '{id}' to {config.path}.", *_left_out(left_out)]


def _validated(path: Path, model: type[Model], values: object) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError(f"{path}: {describe(*explain(model, error)[0])}") from None


def _left_out(parts: list[str]) -> list[str]:
    return [f"Left out: {', '.join(parts)}."] if parts else []
