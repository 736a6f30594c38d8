import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from greenroom import packaged
from greenroom.config.schemas import MODELS, schema_text


def accepts(kind, text):
    schema = json.loads((packaged.SCHEMAS / f"{kind}.schema.json").read_text())
    return Draft202012Validator(schema).is_valid(json.loads(json.dumps(yaml.safe_load(text))))


@pytest.mark.parametrize("name", MODELS)
def test_the_published_schemas_are_those_of_the_models(name):
    assert (packaged.SCHEMAS / name).read_text() == schema_text(name), "run python -m greenroom.config.schemas"


def test_editors_accept_what_the_bot_accepts_and_mark_mistakes():
    assert accepts("config", packaged.CONFIG.read_text())
    assert all(accepts("persona", path.read_text()) for path in packaged.PERSONAS.glob("*.yaml"))
    assert accepts("persona", "{name: 1984, description: x, greeting: , decoding: {stop_strings: END, best_of: auto}}")
    assert accepts("config", "{filter: {channels: {1: strict}}, discord: {may_reset: [12], relay_bots: '5'}}")
    assert not any(
        accepts("config", text) for text in ("modle: {}", "presets: {a: {top_p: 2}}", "model: {precision: x}")
    )
    assert not accepts("persona", "name: Nobody")
