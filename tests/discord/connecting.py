import asyncio
from contextlib import asynccontextmanager

from greenroom.app import App
from greenroom.config.watch import Watcher
from greenroom.discord.bot import Bot
from tests.local_discord.launch import point_at
from tests.waiting import until


@asynccontextmanager
async def connected(server, chat, worker):
    point_at(server.port)
    bot = Bot(App(chat, worker, Watcher(chat.catalog)))
    sessions = server.gateway.sessions
    serving = asyncio.create_task(bot.serve(server.token))
    try:
        await until(lambda: serving.done() or (server.gateway.sessions > sessions and bot.guilds and bot.guilds[0].me))
        if serving.done():
            serving.result()
        yield bot
    finally:
        serving.cancel()
        await asyncio.wait([serving])
