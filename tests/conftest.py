import shutil

import pytest
from hypothesis import HealthCheck, settings

from greenroom import packaged
from greenroom.config.credentials import SECRETS
from greenroom.config.settings import Config
from greenroom.engine.model_files import locate
from greenroom.engine.vocabulary import Vocabulary
from greenroom.personas.catalog import Catalog
from greenroom.replies.service import ChatService
from greenroom.store.store import Store
from tests.local_discord.server import LocalDiscord
from tests.scripted import ScriptedWorker

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_token(monkeypatch):
    for name in SECRETS:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def gpt2():
    return locate("openai-community/gpt2", weights=True)


@pytest.fixture(scope="session")
def vocabulary(gpt2):
    return Vocabulary(gpt2)


@pytest.fixture(scope="session")
def tiny(gpt2, tmp_path_factory):
    """A folder with GPT-2's tokenizer and a small random model."""
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("tiny")
    GPT2LMHeadModel(GPT2Config(n_embd=64, n_layer=2, n_head=2, initializer_range=0.3)).save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(gpt2 / name, folder)
    return folder


@pytest.fixture
def home(tmp_path):
    """What `greenroom init` writes, but with the smallest GPT-2."""
    (tmp_path / "config.yaml").write_text(packaged.CONFIG.read_text("utf-8").replace("gpt2-medium", "gpt2"), "utf-8")
    shutil.copytree(packaged.PERSONAS, tmp_path / "personas")
    return tmp_path


@pytest.fixture
def catalog(home):
    return Catalog(Config.load(home / "config.yaml"))


@pytest.fixture
async def store(home):
    async with Store(home / "data" / "greenroom.db") as store:
        yield store


@pytest.fixture
def model(vocabulary):
    return ScriptedWorker(vocabulary)


@pytest.fixture
async def chat(catalog, store, model):
    chat = ChatService(catalog, store, model)
    yield chat
    await chat.close()


@pytest.fixture
async def local_discord():
    async with LocalDiscord() as server:
        yield server
