"""JSON Schemas for editors. `python -m greenroom.config.schemas` writes them afresh from the models."""

import json
from typing import Any

from greenroom import packaged
from greenroom.config.base import Section
from greenroom.config.persona import Persona
from greenroom.config.settings import Settings

MODELS: dict[str, type[Section]] = {"config.schema.json": Settings, "persona.schema.json": Persona}


def schema_text(name: str) -> str:
    schema = MODELS[name].model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        section.pop("description", None)  # a docstring is for the code's readers
        section["properties"].pop("max_length", None)  # a key of `generate`, which files may not have
        for key, value in section["properties"].items():
            default = {"default": value.pop("default")} if "default" in value else {}
            forms = _as_typed(value) + [{"type": "null"}] * (key not in section.get("required", ()))
            section["properties"][key] = {"anyOf": forms} | ({} if "$ref" in value else default)
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema, indent=1) + "\n"


def _as_typed(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The forms that we accept for a value, as an editor's YAML parser sees them."""
    value.pop("title", None)
    if "anyOf" in value:
        return [form for option in value["anyOf"] if option.get("type") != "null" for form in _as_typed(option)]
    if value.get("type") == "array" and "$ref" not in value["items"]:  # one item needs no brackets
        items = _as_typed(value["items"])
        return [value | {"items": {"anyOf": items}}, *items]
    if value.get("type") == "string" and "enum" not in value and "const" not in value:  # `name: 1984`
        return [value | {"type": ["string", "number", "boolean"]}]
    return [value]


if __name__ == "__main__":
    for name in MODELS:
        (packaged.SCHEMAS / name).write_text(schema_text(name), "utf-8", newline="\n")
