import pytest
from platformdirs import user_cache_path
from transformers import AutoModelForCausalLM

from greenroom.engine.cpu.disk import keep_kernels
from greenroom.engine.engine import Engine
from greenroom.engine.transformers_runner import TransformersRunner


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder for packed weights. Kernels go where the bot keeps them, so that they are compiled once for all."""
    keep_kernels(user_cache_path("greenroom", False))
    return tmp_path_factory.mktemp("saved")


@pytest.fixture(scope="session")
def reference(gpt2):
    return AutoModelForCausalLM.from_pretrained(gpt2).eval()


@pytest.fixture
def engine(reference, vocabulary):
    return Engine(TransformersRunner(reference), vocabulary)
