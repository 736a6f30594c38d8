import asyncio
import json
import os
import sys
from contextlib import aclosing

import psutil
import pytest

from greenroom.config.settings import Config
from greenroom.engine.request import Request, SamplingParams
from greenroom.personas.catalog import Catalog
from greenroom.replies.service import ChatService
from greenroom.worker.factory import open_worker
from greenroom.worker.interface import WorkerError
from tests.discord.connecting import connected, settled
from tests.local_ray import local_ray
from tests.waiting import until

PROMPT = tuple(range(100, 300))


@pytest.mark.skipif(sys.platform == "win32", reason="Ray's support for Windows is partial")
async def test_two_workers_on_ray(home, store, local_discord):
    async def cached(channel):
        *_, done = [update async for update in workers.generate(Request(PROMPT, SamplingParams(2), channel=channel))]
        return done.cached_tokens

    with local_ray() as address:
        model = {
            "name": "openai-community/gpt2",
            "threads": 1,
            "cache_mb": 100,
            "ray": {"address": address, "workers": 2},
        }
        slow = {"temperature": 1, "max_new_tokens": 80, "min_new_tokens": 80}
        (home / "config.yaml").write_text(json.dumps({"model": model, "presets": {"balanced": slow}}))
        config = Config.load(home / "config.yaml")
        async with open_worker(config, config.model) as workers:
            await workers.ready()
            await until(lambda: workers.status().workers == 2, 90)

            # Channels are dealt out, and each stays with its cache.
            assert [await cached(channel) for channel in "abab"] == [0, 0, 199, 199]
            with pytest.raises(WorkerError, match="do not fit"):
                await anext(workers.generate(Request(PROMPT * 9, SamplingParams())))

            # A stream that is closed stops its work.
            async with aclosing(
                workers.generate(Request(PROMPT, SamplingParams(800, eos_token_id=()), channel="a"))
            ) as stream:
                assert len(await anext(stream)) < len(await anext(stream)) < 800
            victim = workers._homes["a"]
            async with asyncio.timeout(3):
                while await victim.actor.__ray_call__.remote(lambda host: host._own.status().queued):
                    await asyncio.sleep(0.05)

            # One dies with replies under way, and every channel is still answered once.
            pid = await victim.actor.__ray_call__.remote(lambda _: os.getpid())
            chat = ChatService(Catalog(config), store, workers)
            async with connected(local_discord, chat, workers):
                channels = [await local_discord.open_channel(f"room-{number}") for number in range(6)]
                for channel in channels:
                    await local_discord.say("@bot tell me a tale", channel)
                await until(lambda: victim.running)
                psutil.Process(pid).kill()
                await until(lambda: not victim.up)
                await settled(local_discord)
                posts = [post for post in local_discord.posts if not post["content"].startswith("-#")]
                assert sorted(post["channel_id"] for post in posts) == sorted(channel["id"] for channel in channels)
            await chat.close()
            await until(lambda: victim.up, 90)
