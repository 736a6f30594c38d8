"""Which layout suits a model."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Literal

from greenroom.engine.model_files import ModelError, locate
from greenroom.engine.vocabulary import Vocabulary
from greenroom.prompt.layout import Layout
from greenroom.prompt.transcript import BareTurns, Transcript

Format = Literal["auto", "transcript", "template", "turns"]


@cache
def load_layout(name: str, window: int | None = None, format: Format = "auto") -> Layout:
    """Needs the model's small files only."""
    folder = locate(name, weights=False)
    vocabulary = Vocabulary(folder, window)
    tokenizer = _read(folder / "tokenizer_config.json")
    template = _chat_template(folder, tokenizer)
    if format == "auto":
        conversational = "conversational" in (_read(folder / "config.json").get("task_specific_params") or {})
        # DialoGPT's template is one that never looks at a role.
        format = "template" if "role" in template else "turns" if template or conversational else "transcript"
    if format != "template":
        return BareTurns(vocabulary) if format == "turns" else Transcript(vocabulary)

    from greenroom.prompt.template import Templated, read_markup  # Jinja is slow to import

    special = {key: _content(value) for key, value in tokenizer.items() if key.endswith("_token") and value}
    try:
        return Templated(vocabulary, read_markup(template, special))
    except Exception as error:  # a template is a program, and can raise anything
        cause = error if template else "there is none"
        raise ModelError(f"{name}: its chat template cannot be used ({cause}). Set model.format: transcript.") from None


def _chat_template(folder: Path, tokenizer: dict[str, Any]) -> str:
    if (file := folder / "chat_template.jinja").is_file():
        return file.read_text("utf-8")
    template = tokenizer.get("chat_template") or ""
    if isinstance(template, list):
        return next((str(entry["template"]) for entry in template if entry["name"] == "default"), "")
    return str(template)


def _content(token: Any) -> Any:
    return token["content"] if isinstance(token, dict) else token


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except ValueError as error:
        raise ModelError(f"{path} is damaged ({error}). Fetch it again.") from None
