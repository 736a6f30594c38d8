"""`python -m tests.discord.random_bot HOME PORT TOKEN`: the bot for the random test, with its pauses shortened."""

import asyncio
import random
import re
import sys
from pathlib import Path

from greenroom import tasks
from greenroom.api import Greenroom
from greenroom.app import App
from greenroom.config.settings import Config
from greenroom.engine.request import Candidate, Done
from greenroom.frontends.discord import recovery, streaming
from greenroom.frontends.discord.bot import Bot
from greenroom.logs import start_logging
from greenroom.personas.catalog import Catalog
from greenroom.personas.watch import Watcher
from greenroom.replies import reconciling, service
from greenroom.store.store import Store
from greenroom.worker.interface import Status
from tests.local_discord.launch import point_at


class EchoWorker:
    """Names the question that it answers. Half of its replies are slow enough to stream."""

    def __init__(self, vocabulary):
        self.vocabulary = vocabulary

    def status(self):
        return Status("echo", "nothing", 0, 1)

    def read_ahead(self, ahead):
        pass

    async def generate(self, request):
        question = re.findall(r"question-\d+", self.vocabulary.decode(request.prompt))[-1]
        noise = " ".join(str(random.randrange(10**6)) for _ in range(6))  # a near repeat would be rejected
        text = f" To {question} I say {noise}."
        tokens = self.vocabulary.encode(text)
        yield tokens[:8]
        await asyncio.sleep(0.1 * (int(question[-1]) % 2))
        yield Done(0, (Candidate(tokens, text, "eos", ()),), 0)


class QuickBot(Bot):
    async def before_identify_hook(self, shard_id, *, initial=False):
        pass


async def main(home, port, token):
    point_at(port)
    start_logging()
    streaming.PATIENCE_SECONDS = streaming.EDIT_SECONDS = 0.02
    tasks.FIRST_RETRY_SECONDS = 0.05
    service.RECOVERY_SECONDS = recovery.ROUND_SECONDS = reconciling.SWEEP_SECONDS = 1
    reconciling.SWEEP_PAUSE_SECONDS = 0
    config = Config.load(home / "config.yaml")
    catalog = Catalog(config)
    worker = EchoWorker(catalog.layout.vocabulary)
    async with Store(config.database) as store:
        app = App(service.ChatService(catalog, store, worker), worker, Watcher(catalog))
        bot = QuickBot(Greenroom(app), config.settings.discord)
        bot._connection.guild_ready_timeout = 0.02
        await bot.serve(token)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), *sys.argv[2:]))
