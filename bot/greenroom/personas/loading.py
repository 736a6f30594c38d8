"""From a persona's file to a role: finding the preset, model, picture and adapter that it names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from greenroom.config.decoding import Decoding, Preset
from greenroom.config.document import Document
from greenroom.config.findings import Key, explain
from greenroom.config.persona import Adapter, Persona, find_adapter, find_picture
from greenroom.config.settings import ModelSettings, model_name
from greenroom.engine.model_files import ModelError
from greenroom.errors import UserError, suggest
from greenroom.personas.chat_adapters import chat_adapter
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
    with _blaming(document, "model"):
        name = model_name(persona.model, folder) if persona.model else main.name
    with _blaming(document, "adapter"):
        adapter = find_adapter(persona.adapter, folder) if persona.adapter else None
        if adapter:
            name = _model_for(adapter, name, persona, main)
    own_model = "" if name == main.name else name
    with _blaming(document, "model" if persona.model else "adapter"):
        layout = load_layout(own_model, main.window) if own_model else main.layout()
    check_limits(persona.decoding, layout, document, ("decoding",))
    try:
        decoding = persona.decoding.over(presets[persona.preset])
    except ValidationError as error:
        problem = f"with preset '{persona.preset}': {explain(Decoding, error)[0][1]}"
        raise UserError(document.at(("decoding",), problem)) from None
    with _blaming(document, "avatar"):
        picture = find_picture(persona.avatar, folder)
    is_local = bool(own_model) or not main.url
    shipped_adapter = chat_adapter(name, layout, persona.reply_length) if is_local else ""
    return ResolvedPersona(
        id=id,
        persona=persona,
        preset=persona.preset,
        decoding=decoding,
        picture=picture,
        layout=layout,
        model=own_model,
        adapter=adapter.folder if adapter else shipped_adapter,
    )


def _model_for(adapter: Adapter, model: str, persona: Persona, main: ModelSettings) -> str:
    """The model to load for a persona's own adapter, given the one that the persona would otherwise use."""
    if main.url and model == main.name:
        raise UserError("a model at model.url cannot take one. Load it in that server.")
    if adapter.fits(model) or not adapter.base:
        return model
    if persona.model:
        raise UserError(f"this adapter was made for {adapter.base}, not for {model}. Remove this line, or `model`.")
    # The bot's model has changed since the training, and the persona keeps the one that it was trained on.
    return adapter.base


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
    except (OSError, ValueError) as error:
        raise UserError(document.at((key,), f"this cannot be used ({error}). Check the path.")) from None
