"""From a persona's file to a role: finding the preset, model, picture and adapter that it names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from greenroom.config.decoding import Decoding, Preset
from greenroom.config.document import Document
from greenroom.config.findings import Key, explain
from greenroom.config.persona import Persona, find_adapter, find_picture
from greenroom.config.settings import ModelSettings, model_name
from greenroom.engine.model_files import ModelError
from greenroom.errors import UserError, suggest
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.layout import Layout
from greenroom.prompt.loading import load_layout


def resolve_persona(
    id: str, document: Document, folder: Path, presets: dict[str, Preset], main: ModelSettings
) -> ResolvedPersona:
    persona = document.parse(Persona)
    if persona.preset not in presets:
        problem = f"there is no preset '{persona.preset}'. {suggest(persona.preset, presets)}"
        raise UserError(document.at(("preset",), problem))
    name = model_name(persona.model, folder) if persona.model else main.name
    own_model = "" if name == main.name else name
    with _blaming(document, "model"):
        layout = load_layout(own_model, main.window) if own_model else main.layout()
    check_limits(persona.decoding, layout, document, ("decoding",))
    try:
        decoding = persona.decoding.over(presets[persona.preset])
    except ValidationError as error:
        problem = f"with preset '{persona.preset}': {explain(Decoding, error)[0][1]}"
        raise UserError(document.at(("decoding",), problem)) from None
    with _blaming(document, "avatar"):
        picture = find_picture(persona.avatar, folder)
    with _blaming(document, "adapter"):
        if persona.adapter and main.url and not own_model:
            raise UserError("a model at model.url cannot take one. Load it in that server.")
        adapter = find_adapter(persona.adapter, folder, name) if persona.adapter else ""
    return ResolvedPersona(id, persona, persona.preset, decoding, picture, layout, own_model, adapter)


def check_limits(decoding: Decoding, layout: Layout, document: Document, key: Key) -> None:
    """Those that depend on the model."""
    window, size = layout.vocabulary.window, layout.vocabulary.size
    if decoding.max_new_tokens > window // 2:
        problem = f"this leaves too little of the {window}-token window for the chat. Use {window // 2} or less."
        raise UserError(document.at((*key, "max_new_tokens"), problem))
    if any(token >= size for token in decoding.eos_token_id or ()):
        problem = f"this model's token ids end at {size - 1}. Leave the key out to use the model's own."
        raise UserError(document.at((*key, "eos_token_id"), problem))


def idle_keys(decoding: Decoding, document: Document, key: Key) -> list[str]:
    problem = "has no effect, because do_sample is false. Remove one of the two."
    return [document.at((*key, name), problem) for name in decoding.idle_keys]


@contextmanager
def _blaming(document: Document, key: str) -> Iterator[None]:
    """Puts the key's file and line before any complaint."""
    try:
        yield
    except (UserError, ModelError) as error:
        raise UserError(document.at((key,), str(error).removeprefix("model.name: "))) from None
