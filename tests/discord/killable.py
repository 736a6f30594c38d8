"""`python -m tests.discord.killable HOME PORT N TOKEN`: the bot with a scripted model, which dies at its Nth step.

A step is the moment before or after a write to the database, or after a call to Discord that changes something.
"""

import asyncio
import itertools
import os
import sys
from pathlib import Path

import aiohttp
from sqlalchemy import Engine, event

from greenroom.api import Greenroom
from greenroom.app import App
from greenroom.config.settings import Config
from greenroom.engine.request import Candidate, Done
from greenroom.frontends.discord import streaming
from greenroom.frontends.discord.bot import Bot
from greenroom.personas.catalog import Catalog
from greenroom.replies.service import ChatService
from greenroom.store.store import Store
from greenroom.worker.interface import Status
from tests.local_discord.launch import point_at


class SlowWorker:
    """Slow enough to stream, and free of torch so that it starts quickly."""

    def __init__(self, vocabulary):
        self.tokens = vocabulary.encode(" An answer in several words.")

    def status(self):
        return Status("slow", "nothing", 0, 1)

    def read_ahead(self, ahead):
        pass

    async def generate(self, request):
        yield self.tokens[:3]
        await asyncio.sleep(0.1)
        yield Done(0, (Candidate(self.tokens, " An answer in several words.", "eos", ()),), 0)


def die_at(last):
    steps = itertools.count(1)

    def step(*_):
        if next(steps) == last:
            os._exit(9)

    @event.listens_for(Engine, "commit")
    def before_commit(connection):
        if connection.info.pop("writing", False):
            step()
            connection.connection.driver_connection.commit()
            step()

    @event.listens_for(Engine, "before_cursor_execute")
    def note_write(connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE")):
            connection.info["writing"] = True

    request = aiohttp.ClientSession._request

    async def counted(session, method, url, **options):
        response = await request(session, method, url, **options)
        if method != "GET" and "typing" not in str(url):
            step()
        return response

    aiohttp.ClientSession._request = counted


async def main(home, port, last, token):
    point_at(port)
    streaming.PATIENCE_SECONDS = 0.01
    config = Config.load(home / "config.yaml")
    vocabulary = Catalog(config).layout.vocabulary
    async with Store(config.database) as store:
        worker = SlowWorker(vocabulary)
        bot = Bot(Greenroom(App(ChatService(Catalog(config), store, worker), worker, None)), config.settings.discord)
        bot._connection.guild_ready_timeout = 0.02

        @bot.listen()
        async def on_ready():
            die_at(last)
            print("ready", flush=True)

        await bot.serve(token)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), sys.argv[4]))
