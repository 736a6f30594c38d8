import pytest

from tests.discord.connecting import connected


@pytest.fixture
async def server(local_discord, chat, model):
    """The local Discord, with the bot on it. Whatever a test does, the bot must ping nobody."""
    async with connected(local_discord, chat, model):
        yield local_discord
    assert local_discord.pings == []
