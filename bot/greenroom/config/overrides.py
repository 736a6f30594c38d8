"""Decoding keys as they are typed in a command: `KEY=VALUE`."""

import logging
from collections.abc import Sequence

from pydantic import ValidationError

from greenroom.config.base import Section
from greenroom.config.decoding import Decoding, RawDecoding
from greenroom.config.document import Document
from greenroom.config.findings import describe, explain
from greenroom.errors import UserError

log = logging.getLogger(__name__)


def with_settings(base: Decoding, settings: Sequence[str], option: str, kind: type[Decoding] = RawDecoding) -> Decoding:
    """`option` is what errors call the place where they were typed."""
    values = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise UserError(f"{option} {setting}: write it as KEY=VALUE, such as temperature=0.8.")
        # Only lists, mappings and quoted text are YAML, so that stop_strings=User: needs no quotes.
        is_yaml = value[:1] in "[{\"'" or value == "null"
        values[key.strip()] = Document(f"{option} {key}", value).data if is_yaml else value
    try:
        typed = kind.model_validate(values)
        warn_of_idle_keys(typed)
        return typed.over(base)
    except ValidationError as error:
        raise UserError(f"{option} {problems(kind, error)}") from None


def warn_of_idle_keys(decoding: Decoding) -> None:
    for key in decoding.idle_keys:
        log.warning("%s has no effect, because do_sample is false.", key)


def problems(model: type[Section], error: ValidationError) -> str:
    return " ".join(describe(key, text) for key, text in explain(model, error))
