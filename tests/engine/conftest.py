import pytest
from transformers import AutoModelForCausalLM

from greenroom.engine.engine import Engine
from greenroom.engine.transformers_runner import TransformersRunner


@pytest.fixture(scope="session")
def reference(gpt2):
    return AutoModelForCausalLM.from_pretrained(gpt2).eval()


@pytest.fixture
def engine(reference, vocabulary):
    return Engine(TransformersRunner(reference), vocabulary)
