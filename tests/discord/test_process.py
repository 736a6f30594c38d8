"""`greenroom run` as a process."""

import signal
import sqlite3
import sys
from contextlib import closing

import psutil
import pytest

from tests.local_discord.members import labels
from tests.processes import is_gone, running_bot
from tests.waiting import until

LOG_ENTRIES = [
    f"Ship's log, day {day}: we sailed past the {place}, mended the sails, counted the barrels twice, argued about "
    "the map until sunset, and then the cook burned the stew again while the rest of us sang on deck."
    for day, place in enumerate(["reef", "lighthouse", "volcano", "harbour", "wreck", "glacier"] * 4)
]


async def test_a_long_conversation_with_gpt2_survives_a_kill(local_discord, home, gpt2, vocabulary):
    server, world = local_discord, local_discord.world

    async def exchange(text, author=None):
        post = await server.ask(f"@bot {text}", author=author)
        await until(lambda: labels(post) != ["Stop"])
        reply = post["content"]
        print(f"{(author or world.mira)['global_name']}: {text}\n    -> {reply}")
        assert not reply.startswith("-#")  # a notice
        return reply

    def stored(query):
        with closing(sqlite3.connect(home / "data/greenroom.db")) as db:
            return db.execute(query).fetchall()

    async with running_bot(server, home, "run") as bot:
        said = [await exchange("Hello! What is your parrot called?")]
        for number, entry in enumerate(LOG_ENTRIES):
            await server.say(entry, author=world.omar)
            if number % 8 == 7:
                said.append(await exchange(["How is the stew?", "Where are we sailing?", "Sing for us!"][number // 8]))
        assert len(vocabulary.encode(" ".join(LOG_ENTRIES))) > vocabulary.window
        assert stored("SELECT persona FROM windows") == [("brine",)]

        print((await server.command("persona use", name="marigold")).text)
        await until(lambda: server.posts[-1]["author"]["username"] == "Granny Marigold")
        said.append(server.posts[-1]["content"])
        said.append(await exchange("My dog is called Waffles. Do you like dogs?"))
        workers = psutil.Process(bot.pid).children(recursive=True)
        assert workers
        bot.kill()
        await until(lambda: all(is_gone(worker.pid) for worker in workers))
    print("(killed and restarted)")

    async with running_bot(server, home, "run"):
        assert "Granny Marigold" in (await server.command("persona show")).text
        said.append(await exchange("What is my dog called?"))
        said.append(await exchange("What are you baking today?", world.omar))

    assert stored("SELECT persona, text FROM turns WHERE persona IS NOT NULL") == list(
        zip(["brine"] * 4 + ["marigold"] * 4, said, strict=True)
    )
    assert stored("SELECT count(*) FROM turns WHERE persona IS NULL") == [(len(LOG_ENTRIES) + 7,)]
    log = (home / "bot.log").read_text()
    assert "discord.com/oauth2/authorize" in log
    assert "is running on" in log
    assert not any(secret in log for secret in (server.token, "Waffles", "Hello", "Traceback"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_signals_stop_the_bot_cleanly(local_discord, home, number):
    (home / ".env").write_text(f"DISCORD_TOKEN={local_discord.token}\n", "utf-16")
    async with running_bot(local_discord, home, token="") as bot:
        await local_discord.say("@bot hello")
        await until(lambda: local_discord.rest.typing)
        workers = psutil.Process(bot.pid).children()
        assert ["DISCORD_TOKEN" in worker.environ() for worker in workers] == [False, False]
        bot.send_signal(number)
        assert await bot.wait() == 0
    assert all(is_gone(worker.pid) for worker in workers)
    assert local_discord.gateway.close_codes == [1000]
    assert "Traceback" not in (home / "bot.log").read_text()


async def test_a_wrong_token_is_one_sentence(local_discord, home):
    async with running_bot(local_discord, home, "run", token="not.the.token") as bot:
        assert await bot.wait() == 1
    (line,) = (line for line in (home / "bot.log").read_text().splitlines() if " INFO " not in line)
    assert "Reset Token" in line
    assert "not.the.token" not in line


async def test_a_missing_intent_is_one_sentence(local_discord, home):
    local_discord.gateway.content_intent_allowed = False
    async with running_bot(local_discord, home, "run") as bot:
        assert await bot.wait() == 1
    (line,) = (line for line in (home / "bot.log").read_text().splitlines() if " INFO " not in line)
    assert "Message Content Intent" in line
    assert "discord.message_content" in line
