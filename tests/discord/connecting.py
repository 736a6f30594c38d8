import asyncio
import json
import sqlite3
from contextlib import asynccontextmanager, closing

from greenroom.api import Greenroom
from greenroom.app import App
from greenroom.frontends.discord.bot import Bot
from greenroom.personas.watch import Watcher
from tests.local_discord.launch import point_at
from tests.waiting import until

WEBHOOK_SEND = r"POST /webhooks/\d+/hook-\d+"
HISTORY_READ = r"GET /channels/\d+/messages"
PLAIN_SEND = r"POST /channels/\d+/messages"


@asynccontextmanager
async def connected(server, chat, worker, room=None):
    point_at(server.port)
    server.bot = bot = Bot(
        room or Greenroom(App(chat, worker, Watcher(chat.catalog))), chat.catalog.config.settings.discord
    )
    bot._connection.guild_ready_timeout = 0.02
    serving = asyncio.create_task(bot.serve(server.token))
    try:
        await until(lambda: serving.done() or bot.is_ready())
        if serving.done():
            serving.result()
        yield bot
    finally:
        serving.cancel()
        await asyncio.wait([serving])


# The names of the tasks that an event leads to. The sweeps, which go on in the background, are not among them.
BUSY_TASKS = ("discord.py: on_", "CommandTree-invoker", "discord-ui-dynamic-item", "A reply", "Catching up")


async def settled(server):
    """Waits until the bot has dealt with every event so far, and has nothing left to post."""
    await server.command("privacy")  # events arrive in order, so the earlier ones are now under way
    await until(lambda: not any(task.get_name().startswith(BUSY_TASKS) for task in asyncio.all_tasks()))


async def recover(server):
    """Runs the bot's recovery now, where it would otherwise wait for a timer."""
    room = server.bot.greenroom
    await room._frontend.recovery.run_round()
    await room._chat.recover()


def configure(chat, /, **settings):
    chat.catalog.config.path.write_text(json.dumps(settings))
    assert chat.catalog.reload().errors == []


def texts(posts):
    return [post["content"] for post in posts]


def query(home, statement, *values):
    with closing(sqlite3.connect(home / "data/greenroom.db")) as db, db:
        return db.execute(statement, values).fetchall()


async def confirm(server, command, label, **who):
    question = await server.command(command, **who)
    assert question.private
    done = await server.press(question.messages[0], label, who.get("user"), who.get("permissions", 0))
    await until(lambda: done.messages)
    return done


def on_disk(home):
    return b"".join(path.read_bytes() for path in (home / "data").iterdir())
