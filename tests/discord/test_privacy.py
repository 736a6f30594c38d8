"""Erased means gone from the prompt and from the bytes on disk."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.discord.connecting import configure, confirm, connected, on_disk, recover, settled
from tests.local_discord.rules import HISTORY, MANAGE_MESSAGES
from tests.waiting import until


def age(home, table, column, days):
    with closing(sqlite3.connect(home / "data/greenroom.db")) as db, db:
        return db.execute(f"UPDATE {table} SET {column} = {column} - ?", [days * 86400]).rowcount


@pytest.mark.parametrize("offline", [False, True])
async def test_edits_and_deletes_reach_prompts_and_the_disk(local_discord, chat, model, home, offline):
    server = local_discord
    async with connected(server, chat, model):
        await server.ask("@bot hello")
        message = await server.say("I live in Oslo")
        await settled(server)
    for change, left in (
        (lambda: server.edit(message, "I live in Bergen"), ["Bergen"]),
        (lambda: server.delete(message), []),
    ):
        if offline:
            await change()
        async with connected(server, chat, model):
            if not offline:
                await server.ask("@bot in step now")
                await change()
            await server.ask("@bot where do I live?")
            await settled(server)
        assert [city for city in ("Oslo", "Bergen") if city in model.prompts[-1]] == left
        assert [city for city in ("Oslo", "Bergen") if city.encode() in on_disk(home)] == left


async def test_a_window_spread_over_many_pages_is_reconciled(local_discord, chat, model):
    server, other = local_discord, local_discord.world.add_user("Noisy", bot=True)
    async with connected(server, chat, model):
        await server.ask("@bot hello")
        said = []
        for number in range(3):
            said.append(await server.say(f"fact {number}"))
            for _ in range(130):
                server.unseen("noise", author=other)
        await settled(server)
    await server.delete(said[1])
    server.unseen("said while offline")
    async with connected(server, chat, model):
        await server.ask("@bot well?")
    assert model.prompts[-1].endswith(
        "Mira: fact 0\nMira: fact 2\nMira: said while offline\nMira: well?\nCaptain Brine:"
    )


@pytest.mark.parametrize("fault", ["no permission", "permission lost unnoticed", "an error"])
async def test_history_that_cannot_be_read_is_not_taken_for_deleted(local_discord, chat, model, fault):
    server = local_discord
    async with connected(server, chat, model):
        await server.ask("@bot I live in Oslo")
        await settled(server)
    if fault == "no permission":
        await server.deny(server.world.general, HISTORY)
    for _ in range(3 if fault == "an error" else 0):
        server.fail_next(r"GET /channels/\d+/messages", 503)
    async with connected(server, chat, model) as bot:
        if fault == "permission lost unnoticed":
            server.world.granted &= ~HISTORY
            await bot.greenroom._frontend.on_connect()
        await server.ask("@bot where?")
    assert "Oslo" in model.prompts[-1]


async def test_bulk_deletes_and_deleted_threads_and_channels(server, home):
    world = server.world
    first, second = await server.open_thread(world.general), await server.open_thread(world.garden)
    for word, channel in (("kept", world.general), ("thread", first), ("channel", world.garden), ("child", second)):
        await server.ask(f"@bot secret-{word}", channel)
    bulk = [await server.say(f"secret-bulk {number}") for number in range(3)]
    await server.set_thread(second, archived=True)  # so that discord.py raises no event for it
    await settled(server)
    assert on_disk(home).count(b"secret-") >= 7
    await server.delete(*bulk)
    await server.remove_channel(first)
    await server.remove_channel(world.garden)
    await settled(server)
    assert on_disk(home).count(b"secret-") == on_disk(home).count(b"secret-kept") == 1


async def test_a_channel_deleted_during_downtime_is_erased(local_discord, chat, model, home):
    server = local_discord
    async with connected(server, chat, model):
        await server.ask("@bot a secret", server.world.garden)
        await settled(server)
    await server.remove_channel(server.world.garden)
    async with connected(server, chat, model):
        await until(lambda: b"a secret" not in on_disk(home), 10)


@pytest.mark.parametrize(
    ("event", "days", "erased"), [("removed", 8, True), ("removed", 6, False), ("back", 8, False), ("outage", 8, False)]
)
async def test_a_servers_history_is_erased_a_week_after_removal(server, home, event, days, erased):
    world = server.world
    await server.ask("@bot a secret")
    await settled(server)
    await server.gateway.dispatch("GUILD_DELETE", {"id": world.guild_id, "unavailable": event == "outage"})
    await until(lambda: not server.bot.guilds or server.bot.guilds[0].unavailable)
    await recover(server)
    assert age(home, "departures", "at", days) == (event != "outage")
    if event == "back":
        await server.gateway.dispatch("GUILD_CREATE", world.guild(world.guild_id) | {"unavailable": None})
        await until(lambda: server.bot.guilds)
    await recover(server)
    assert (b"a secret" not in on_disk(home)) == erased


async def test_forget_me_erases_for_good_and_only_mine(local_discord, chat, model, home):
    server, world = local_discord, local_discord.world
    async with connected(server, chat, model):
        model.will_say(" So your secret is kelp.")
        old = await server.say("@bot my secret is kelp")
        await server.ask("@bot hello", world.garden, world.omar)
        for number in range(150):  # enough for pages to be split and merged
            await server.say(f"kelp {number} " * 20, world.garden)
            await server.say(f"Omar's line {number}", world.garden, world.omar)
        await settled(server)
        await server.command("forget me")
        assert b"kelp" in on_disk(home)  # not before the button
        assert (await confirm(server, "forget me", "Erase my messages")).text == "Erased 152 stored messages."
        assert b"kelp" not in on_disk(home)
    async with connected(server, chat, model):
        await server.ask("@bot what did I say?", reply_to=old)
        await server.ask("@bot and here?", world.garden)
    assert b"kelp" not in on_disk(home)
    assert "Omar's line 149" in model.prompts[-1]


async def test_forget_channel_needs_manage_messages_and_is_not_undone_by_reading(local_discord, chat, model, home):
    server = local_discord
    async with connected(server, chat, model):
        await server.command("persona use", name="slate")
        await server.say("@bot kelp", author=server.world.omar)
        await settled(server)
        assert "Manage Messages" in (await server.command("forget channel")).text
        question = await server.command("forget channel", permissions=MANAGE_MESSAGES)
        assert "Manage Messages" in (await server.press(question.messages[0], "Erase this channel")).text
        await confirm(server, "forget channel", "Erase this channel", permissions=MANAGE_MESSAGES)
        await server.say("said among ourselves afterwards")
        await settled(server)
        assert b"among ourselves" not in on_disk(home)
    async with connected(server, chat, model):
        await server.ask("@bot hello")
    assert b"kelp" not in on_disk(home)
    assert model.prompts[-1].endswith(
        "something.\nMira: said among ourselves afterwards\nMira: hello\nDetective Slate:"
    )


async def test_reading_recent_messages_does_not_undo_a_reset(server, model):
    await server.say("said before the bot ever listened")
    await settled(server)
    await server.command("reset")
    await server.ask("@bot hello")
    assert "said before" not in model.prompts[0]


async def test_privacy_says_when_prompts_leave_the_machine(server, chat):
    assert "model server" not in (await server.command("privacy")).text
    chat.catalog.model = chat.catalog.model.model_copy(update={"url": "http://127.0.0.1:1/v1"})
    assert "to a model server" in (await server.command("privacy")).text


async def test_privacy_exports_and_opts_out(server, model, home):
    await server.ask("@bot mine 🦜")
    await server.ask("@bot not mine", author=server.world.omar)
    assert "until they are erased" in (await server.command("privacy")).text
    export = await confirm(server, "privacy", "Export my messages")
    assert export.private
    assert [row["text"] for row in json.loads(export.files["messages.json"])] == ["mine 🦜"]

    await confirm(server, "privacy", "Opt out")
    await server.say("unheard chatter")
    assert "opted out" in (await server.ask("@bot unheard question"))["content"]
    assert "opted out" in (await server.command("say", text="unheard command")).text
    await confirm(server, "privacy", "Opt back in")
    await server.bot.greenroom._frontend.on_connect()
    await server.ask("@bot back again")
    assert b"unheard" not in on_disk(home)
    assert len(model.prompts) == 3


async def test_history_is_kept_until_a_retention_period_is_set(server, chat, model, home):
    await server.ask("@bot an old secret")
    await settled(server)
    age(home, "turns", "created_at", 1000)
    await chat.privacy.sweep()
    assert b"old secret" in on_disk(home)
    configure(chat, chat={"keep_days": 30})
    await chat.privacy.sweep()
    server.unseen("another old secret", server.world.garden, seconds_ago=31 * 86400)
    await server.ask("@bot hello", server.world.garden)
    assert b"old secret" not in on_disk(home)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists instead")
async def test_the_data_folder_is_for_its_owner_only(server, home):
    await server.ask("@bot hello")
    assert [path.stat().st_mode & 0o077 for path in (home / "data", *(home / "data").iterdir())] == [0] * 4
