import asyncio
import itertools
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.discord.connecting import connected, recover, settled
from tests.local_discord import rules
from tests.local_discord.members import labels
from tests.waiting import until


@pytest.mark.parametrize("denied", [0, rules.MANAGE_WEBHOOKS], ids=["webhook", "plain"])
async def test_the_bot_killed_at_every_point_between_message_and_reply(local_discord, chat, model, home, denied, store):
    server, world = local_discord, local_discord.world
    world.granted &= ~denied

    async def survived(step, channel):
        command = (sys.executable, "-m", "tests.discord.killable", home, str(server.port), str(step), server.token)
        process = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
        assert await process.stdout.readline()
        question = await server.say("@bot question", channel)
        while process.returncode is None and not await answered(channel):
            await asyncio.sleep(0.01)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), 0.1)
        if alive := process.returncode is None:
            process.kill()
        await process.wait()
        return alive, question

    async def answered(channel):
        posts = server.showing(channel)
        return posts and await store.turns.of_post(posts[-1]["id"])

    for step in itertools.count(1):
        channel = world.add_channel(f"room-{step}")
        alive, question = await survived(step, channel)
        async with connected(server, chat, model), asyncio.timeout(20):
            while not await answered(channel):
                await asyncio.sleep(0.01)
            await settled(server)
        (answer,) = server.showing(channel)
        asked, said = [await store.turns.of_post(post["id"]) for post in (question, answer)]
        assert (asked.text, answer["content"].endswith(said.text)) == ("question", True), step
        assert [turn.id for turn in (await store.turns.history(said.id, "brine", 10)).turns] == [asked.id, said.id]
        assert "Retry" in labels(answer)
        del world.channels[channel["id"]]
        if alive:
            break
    assert step > 10


async def test_an_old_unanswered_mention_is_not_answered_after_a_restart(local_discord, chat, model, store):
    server = local_discord
    async with connected(server, chat, model):
        model.may_speak.clear()
        await server.say("@bot left hanging", seconds_ago=1)
        await until(lambda: model.running)
    model.may_speak.set()
    await store.queue.run(
        lambda: store.queue.db.connection.driver_connection.execute("UPDATE replies SET asked_at = 0").close()
    )
    server.unseen("@bot long ago", server.world.garden, seconds_ago=3600)
    async with connected(server, chat, model):
        await recover(server)
        await settled(server)
    assert (server.posts, await store.replies.pending()) == ([], [])
