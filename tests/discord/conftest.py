import pytest

from greenroom.frontends.discord import streaming
from greenroom.memory.recall import Recall
from tests.discord.connecting import connected
from tests.reviewing import InlineReviewer


@pytest.fixture
async def server(local_discord, chat, model):
    """The local Discord, with the bot on it. Whatever a test does, the bot must ping nobody."""
    async with connected(local_discord, chat, model):
        yield local_discord
    assert local_discord.pings == []


@pytest.fixture
def recall(chat, store):
    chat.hooks.context.append(Recall(chat.catalog, store, InlineReviewer()))


@pytest.fixture
def quick_streams(monkeypatch):
    monkeypatch.setattr(streaming, "PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(streaming, "EDIT_SECONDS", 0.01)
