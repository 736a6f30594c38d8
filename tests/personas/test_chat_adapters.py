import json
import shutil

import pytest

from greenroom.config.settings import Config
from greenroom.engine.model_files import SHIPPED_ADAPTERS
from greenroom.personas.catalog import Catalog
from tests.processes import greenroom


def adapter_with(home, **model):
    (home / "config.yaml").write_text(json.dumps({"model": model}))
    return Catalog(Config.load(home / "config.yaml")).roles["brine"].adapter


@pytest.mark.parametrize(
    ("model", "adapter"),
    [
        ({}, "gpt2-medium"),
        ({"name": "openai-community/gpt2"}, "gpt2"),
        ({"name": "openai-community/gpt2", "format": "turns"}, ""),
        ({"name": "openai-community/gpt2", "url": "http://127.0.0.1:9/v1"}, ""),
        ({"name": "distilbert/distilgpt2"}, ""),
    ],
)
def test_a_shipped_adapter_is_used_with_its_own_model_only(home, model, adapter):
    assert adapter_with(home, **model) == adapter


def test_a_folder_is_known_by_its_weights_and_not_by_its_name(home, gpt2, tiny):
    shutil.copytree(tiny, home / "gpt2")
    assert adapter_with(home, name="gpt2") == ""
    assert adapter_with(home, name=str(gpt2)) == "gpt2"


def test_each_shipped_adapter_is_under_15_mb():
    sizes = {
        folder.name: sum(file.stat().st_size for file in folder.iterdir()) for folder in SHIPPED_ADAPTERS.iterdir()
    }
    assert sizes.keys() >= {"gpt2", "gpt2-medium"}
    assert max(sizes.values()) < 15 * 10**6


def test_the_default_model_follows_a_correction(home):
    (home / "config.yaml").write_text("")
    lines = ["my exam is on Monday", "oh wait, it was moved to Thursday", "when is my exam?"]
    result = greenroom(home, "chat", "--json", "--seed", "1", stdin="\n".join(lines))
    exam = json.loads(result.stdout.splitlines()[-1])["text"]
    assert "Thursday" in exam
    assert "Monday" not in exam


def test_a_chat_model_goes_without_its_adapter_for_longer_replies(home):
    name = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    assert adapter_with(home, name=name) == "SmolLM2-1.7B-Instruct"
    with (home / "personas/brine.yaml").open("a") as persona:
        persona.write("reply_length: medium\n")
    assert adapter_with(home, name=name) == ""
    assert adapter_with(home) == "gpt2-medium"
