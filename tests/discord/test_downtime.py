"""What was said, edited and deleted while no events came."""

import re

import pytest

from tests.discord.connecting import HISTORY_READ, connected, on_disk, query, recover, settled, texts
from tests.local_discord.rules import HISTORY, VIEW
from tests.waiting import until


@pytest.fixture
def quick_sweep(monkeypatch):
    monkeypatch.setattr("greenroom.replies.reconciling.SWEEP_PAUSE_SECONDS", 0)


@pytest.fixture
def no_sweep(chat, monkeypatch):
    """The sweep may take hours to reach a message, so these tests must pass without it."""
    monkeypatch.setattr(chat.reconciler, "start_sweeping", lambda: None)


async def fill(server, count):
    for number in range(count):
        await server.say(f"filler {number}, and the weather goes on", author=server.world.omar)
    await settled(server)


def pages_read(server):
    return sum(bool(re.fullmatch(HISTORY_READ, request)) for request in server.requests)


@pytest.mark.parametrize("readable", [True, False])
async def test_inspect_does_not_show_a_message_that_was_deleted_meanwhile(
    local_discord, chat, model, no_sweep, readable
):
    server = local_discord
    async with connected(server, chat, model):
        secret = await server.say("I live in Oslo", seconds_ago=3700)
        await server.ask("@bot hello", author=server.world.omar)
        await settled(server)
    await server.delete(secret)
    server.world.general["last_message_id"] = secret["id"]  # so the channel looks quiet
    if not readable:
        await server.deny(server.world.general, HISTORY)
    async with connected(server, chat, model):
        report = await server.command("inspect", user=server.world.omar, permissions=VIEW | HISTORY)
    if readable:
        assert (b"Oslo" in report.files["prompt.txt"], b"Omar: hello" in report.files["prompt.txt"]) == (False, True)
    else:
        assert (report.files, "cannot read" in report.text) == ({}, True)


async def test_quiet_channels_old_turns_and_deleted_threads_are_swept(local_discord, chat, model, home, quick_sweep):
    server, world = local_discord, local_discord.world
    async with connected(server, chat, model):
        thread = await server.open_thread(world.garden)
        await server.ask("@bot secret in a thread", thread)
        await server.ask("@bot hello")
        deleted, edited = await server.say("secret of old"), await server.say("secret to edit")
        await fill(server, 400)
    await server.remove_channel(thread)
    await server.delete(deleted)
    await server.edit(edited, "made harmless")
    world.general["last_message_id"] = world.new_id(seconds_ago=3600)
    async with connected(server, chat, model):
        await until(lambda: query(home, "SELECT text FROM turns WHERE text LIKE 'secret%'") == [])
    assert len(query(home, "SELECT 1 FROM turns WHERE text LIKE 'filler%' OR text = 'made harmless'")) == 401
    assert server.limits.exceeded == 0


async def test_a_channel_that_was_emptied_is_not_taken_for_unreadable(local_discord, chat, model, home, quick_sweep):
    server = local_discord
    async with connected(server, chat, model):
        await server.ask("@bot a secret")
        await settled(server)
    await server.delete(*server.world.by_channel[server.world.general["id"]].values())
    async with connected(server, chat, model):
        await until(lambda: query(home, "SELECT text FROM turns") == [])


@pytest.mark.parametrize("deleted", [True, False])
async def test_an_old_turn_is_checked_before_it_is_recalled(local_discord, chat, model, recall, no_sweep, deleted):
    server = local_discord
    async with connected(server, chat, model):
        await server.ask("@bot hello")
        fact = await server.say("My dog is called Waffles.")
        await fill(server, 500)
    if deleted:
        await server.delete(fact)
    async with connected(server, chat, model):
        await server.ask("@bot What is my dog called?")
    assert ("Waffles" in model.prompts[-1]) == (not deleted)


async def test_a_long_scan_runs_once_behind_the_replies(local_discord, chat, model, home, no_sweep):
    server, noisy = local_discord, local_discord.world.add_user("Noisy", bot=True)
    async with connected(server, chat, model):
        await server.ask("@bot hello")
        said = []
        for number in range(60):
            for _ in range(150):
                server.unseen("noise", author=noisy)
            said.append(await server.say(f"fact {number}."))
        await settled(server)
    await server.delete(said[0])
    server.rest.page_seconds = 0.25
    server.requests.clear()
    async with connected(server, chat, model):
        for number in range(4):
            await server.ask(f"@bot question {number}")
        # They were answered before the scan came to the oldest turn, and without it.
        assert b"fact 0." in on_disk(home)
        assert not any("fact 0." in prompt for prompt in model.prompts)
        server.rest.page_seconds = 0
        await until(lambda: b"fact 0." not in on_disk(home))
        await server.ask("@bot and now?")
        pages = pages_read(server)
        await server.ask("@bot once more")
        assert pages == pages_read(server) <= 64
    assert "fact 1." in model.prompts[-1]


@pytest.mark.parametrize("known_channel", [True, False])
@pytest.mark.parametrize("obstacle", ["a server error", "250 messages"])
async def test_a_missed_mention_is_answered_once(local_discord, chat, model, no_sweep, known_channel, obstacle):
    server = local_discord
    if known_channel:
        async with connected(server, chat, model):
            await server.ask("@bot hello")
            await settled(server)
    around = 125 if obstacle == "250 messages" else 1
    for text in ["chatter"] * around + ["@bot the missed question"] + ["chatter"] * around:
        server.unseen(text)
    if obstacle == "a server error":
        server.fail_next(HISTORY_READ, 503)
    for _ in range(2):
        async with connected(server, chat, model):
            await until(lambda: len(server.posts) > known_channel)
            await settled(server)
    assert len(server.posts) == known_channel + 1
    assert model.prompts[-1].endswith("Mira: the missed question\nCaptain Brine:")


async def test_a_missed_mention_outlasts_newer_messages_and_a_restart(local_discord, chat, model, home):
    server = local_discord
    async with connected(server, chat, model):
        await server.ask("@bot hello")
        await settled(server)
    server.unseen("@bot the missed question")
    for _ in range(100):
        server.fail_next(HISTORY_READ, 503)
    async with connected(server, chat, model):
        await server.say("a newer message", author=server.world.omar)
        await until(lambda: b"a newer message" in on_disk(home))
    server.faults.clear()
    async with connected(server, chat, model):
        await until(lambda: len(server.posts) == 2)
    assert model.prompts[-1].endswith("Mira: the missed question\nCaptain Brine:")


async def test_an_interrupted_draft_is_withdrawn_if_its_question_was_deleted(local_discord, chat, model, quick_streams):
    server = local_discord
    model.will_say(" So you like kelp, do you, matey?")
    model.pause_after = 6
    async with connected(server, chat, model):
        question = await server.say("@bot I like kelp")
        await until(lambda: server.posts)
    await server.delete(question)
    async with connected(server, chat, model):
        await until(lambda: texts(server.showing()) == [])


async def test_removal_from_a_server_during_a_lost_session_starts_the_countdown(server, home):
    await server.ask("@bot hello")
    await settled(server)
    disconnect = server.gateway.go_quiet()
    server.world.guilds.clear()
    await disconnect(resumable=False)
    await until(lambda: query(home, "SELECT server FROM departures") == [(server.world.guild_id,)])

    server.world.guilds.append(server.world.guild_id)
    await server.gateway.dispatch("GUILD_CREATE", server.world.guild(server.world.guild_id) | {"unavailable": None})
    await settled(server)
    await recover(server)
    assert query(home, "SELECT server FROM departures") == []
