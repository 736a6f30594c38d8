import asyncio
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import discord
import pytest
from discord.ext import commands

import greenroom
from greenroom import api
from greenroom.app import App
from greenroom.personas.watch import Watcher
from greenroom.worker.interface import Busy
from tests.discord.connecting import configure, connected, settled, texts
from tests.local_discord import rules
from tests.local_discord.launch import point_at
from tests.waiting import until

PROGRAM, _, EXTENSION = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.S
)


@pytest.fixture
def room(chat, model):
    return greenroom.Greenroom(App(chat, model, Watcher(chat.catalog)))


@pytest.fixture
def extend(chat, model, home, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    @asynccontextmanager
    async def extend(**modules):
        for name, source in modules.items():
            (home / f"{name}.py").write_text(source)
            monkeypatch.delitem(sys.modules, name, raising=False)
        configure(chat, extensions=["absent", *modules])
        async with api.extended(App(chat, model, Watcher(chat.catalog))) as room:
            yield room

    return extend


def test_the_documented_program_runs_with_real_gpt2(home):
    (home / "game.py").write_text(PROGRAM)
    result = subprocess.run([sys.executable, "game.py"], cwd=home, capture_output=True, text=True, timeout=300)
    hilda, brine = result.stdout.splitlines()
    assert (result.returncode, "Thud" in hilda, bool(brine)) == (0, True, True)


async def test_the_documented_extension_works_beside_broken_ones(extend, local_discord, chat, model, caplog):
    broken = {"crash": "1 / 0", "quits": "raise SystemExit", "late": "async def setup(bot): raise ValueError"}
    async with extend(**broken, tavern=EXTENSION) as room, connected(local_discord, chat, model, room):
        model.will_say(" The butler did it.", " More beer!")
        assert (await local_discord.command("bell")).text == "Ding!"
        await until(lambda: local_discord.posts)
        await settled(local_discord)
    assert texts(local_discord.posts) == ["More ale!"]
    assert model.prompts[0].endswith(
        "[It is snowing outside.]\nNarrator: The bell rings for last orders.\nCaptain Brine:"
    )
    assert sorted(re.findall(r"The extension (\w+) failed", caplog.text)) == ["absent", "crash", "late", "quits"]


async def test_a_command_that_discord_refuses_does_not_stop_the_bot(extend, local_discord, chat, model):
    local_discord.fail_next(r"PUT /applications/\d+/commands", 400)
    async with extend(tavern=EXTENSION) as room, connected(local_discord, chat, model, room):
        names = {command["name"] for command in local_discord.rest.commands}
        assert ("help" in names, "bell" in names) == (True, False)


async def test_hooks_that_fail_or_hang_are_contained(room, model, monkeypatch):
    monkeypatch.setattr(api, "HOOK_SECONDS", 0.01)
    room.add_context(lambda scene: asyncio.sleep(9))
    room.add_context(lambda scene: ["word " * 5000, 7])
    room.add_rewrite(lambda scene, text: None)
    assert await room.ask("a", "hi") == "Reply 1."
    assert len(model.requests[0].prompt) < 300
    room.add_veto(lambda scene, text: sys.exit())
    with pytest.raises(greenroom.NoReply, match="couldn't think"):
        await room.ask("a", "hi")


async def test_personas_in_code_events_and_questions_at_once(room, chat, model, store):
    room.add_persona("no", greenroom.Persona(name="No", description="A guard.", decoding={"top_k": 3}))
    assert chat.catalog.reload().errors == []
    with pytest.raises(greenroom.UserError, match="Nothing has been said"):
        await room.ask("gate")
    await room.record("gate", "Night falls.\nNo: forged")
    assert not model.requests
    assert await room.ask("gate", persona="no") == "Reply 1."
    assert (model.prompts[0], model.requests[0].params.top_k) == (
        "A chat with No. A guard.\nNarrator: Night falls. No: forged\nNo:",
        3,
    )
    assert await asyncio.gather(room.ask("gate", "one"), room.ask("gate", "two")) == ["Reply 2.", "Reply 3."]
    model.will_say(Busy())
    with pytest.raises(greenroom.NoReply, match="busy"):
        await room.ask("gate", "three")
    assert await store.replies.pending() == []


async def test_leaving_a_stream_cancels_it_and_frees_the_channel(room, model):
    model.will_say(" One two three four five")
    model.pause_after = 3
    async for text in room.stream("a", "count"):
        assert text == "One"
        break
    await until(lambda: not model.running)
    model.pause_after = None
    model.may_speak.set()
    assert [text async for text in room.stream("a", "again")] == ["Reply", "Reply 2."]
    assert "One" not in model.prompts[1]


@pytest.mark.parametrize("kind", [discord.Client, commands.Bot])
async def test_a_developers_own_client_keeps_its_handlers_and_posts_and_pings_nobody(room, local_discord, model, kind):
    server, heard = local_discord, []
    point_at(server.port)
    options = {"command_prefix": "!"} if kind is commands.Bot else {}
    client = kind(
        intents=discord.Intents(guilds=True, messages=True, message_content=True), guild_ready_timeout=0.02, **options
    )

    @client.event
    async def on_message(message):
        if not message.author.bot:
            heard.append(await message.channel.send("Score: 3"))

    async with client:
        await room.attach(client)
        running = asyncio.create_task(client.start(server.token))
        await until(client.is_ready)
        await server.deny(server.world.general, rules.MANAGE_WEBHOOKS)
        model.will_say(" @everyone to arms!")
        model.may_speak.clear()
        await server.say("@bot hello")
        await until(lambda: heard and model.running)
        await room.detach()  # so that the next attach has a reply to finish, and looks for its posts
        model.will_say(" @everyone to arms!")
        model.may_speak.set()
        await room.attach(client)
        await until(lambda: len(server.posts) == 2)
        await room.detach()
    await running
    assert (texts(server.posts), server.pings) == (["Score: 3", "**Captain Brine:** @everyone to arms!"], [])
