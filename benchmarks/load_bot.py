"""The bot's side of `benchmarks.load`: it runs until its input closes, and then prints what it saw."""

import asyncio
import json
import random
import sys
import time
from pathlib import Path

from benchmarks.common import memory_mb
from greenroom.api import Greenroom
from greenroom.app import App, open_app
from greenroom.config.settings import Config
from greenroom.engine.request import Candidate, Done
from greenroom.frontends.discord.bot import Bot
from greenroom.personas.catalog import Catalog
from greenroom.replies.service import ChatService
from greenroom.store.store import Store
from greenroom.worker.interface import Status
from tests.local_discord.launch import point_at

SENTENCE = "this reply is about as long as those of a real model and its words come in some other order every time"
WORDS = SENTENCE.split()


class InstantModel:
    """Takes no time, so that all the time a reply takes is the bot's own."""

    def __init__(self, vocabulary):
        self._vocabulary, self._chance = vocabulary, random.Random(0)

    def status(self):
        return Status("instant", "nothing", 0, 1)

    def read_ahead(self, ahead):
        pass

    async def generate(self, request):
        text = f" Well, {' '.join(self._chance.sample(WORDS, 16))}."  # a near repeat would be rejected
        tokens = self._vocabulary.encode(text)
        for count in range(1, len(tokens)):
            yield tokens[:count]
        yield Done(0, (Candidate(tokens, text, "eos", ()),), 0)


async def serve(app, token):
    bot = Bot(Greenroom(app), app.chat.catalog.config.settings.discord)
    serving = asyncio.create_task(bot.serve(token))
    while not bot.is_ready():
        await asyncio.sleep(0.05)
    print("ready", flush=True)
    closed = asyncio.create_task(asyncio.to_thread(sys.stdin.read))
    lags, memory = [], []
    while not closed.done():
        start = time.perf_counter()
        await asyncio.sleep(0.01)
        lags.append((time.perf_counter() - start - 0.01) * 1000)
        if len(lags) % 500 == 0:
            memory.append(memory_mb(None))
    print(json.dumps({"lags": lags, "memory": memory}), flush=True)
    serving.cancel()
    await asyncio.wait([serving])
    await app.chat.close()


async def main(home, port, token, model):
    point_at(port)
    config = Config.load(Path(home) / "config.yaml")
    if model == "real":
        async with open_app(config) as app:
            await app.ready()
            await serve(app, token)
    else:
        vocabulary = Catalog(config).layout.vocabulary
        async with Store(config.database) as store:
            worker = InstantModel(vocabulary)
            await serve(App(ChatService(Catalog(config), store, worker), worker, None), token)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
