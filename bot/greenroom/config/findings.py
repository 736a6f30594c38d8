"""What pydantic finds wrong, in words that say what to do."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from greenroom.errors import suggest

Key = tuple[str | int, ...]


def describe(key: Key, text: str) -> str:
    return f"{'.'.join(map(str, key))}: {text}" if key else text


def explain(model: type[BaseModel], error: ValidationError) -> list[tuple[Key, str]]:
    """Each of pydantic's findings as a key and a sentence that says what to do."""
    return [(found["loc"], _sentence(model, found)) for found in error.errors()]


def _sentence(model: type[BaseModel], found: Mapping[str, Any]) -> str:
    match found["type"]:
        case "extra_forbidden":
            return f"unknown key. {suggest(str(found['loc'][-1]), _keys_at(model, found['loc'][:-1]))}"
        case "missing":
            return "this key is required. Add it."
        case "value_error":
            return str(found["ctx"]["error"])
        case "model_type" | "dict_type":
            return "expected indented `key: value` lines here, with a space after each colon."
        case "string_type":
            return "expected text. Put quotes around text that starts with { or [."
    return f"{found['msg'].replace('Input should', 'should', 1)} (found {str(found['input'])[:40]!r}). Change it."


def _keys_at(model: type[BaseModel], key: Key) -> list[str]:
    for part in key:
        if field := model.model_fields.get(str(part)):
            model = _model_in(field.annotation) or model
    return list(model.model_fields)


def _model_in(kind: object) -> type[BaseModel] | None:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return kind
    return next(filter(None, map(_model_in, get_args(kind))), None)
