"""Whatever goes wrong, no stored message is lost and no question ends with two answers."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import psutil
import pytest

from greenroom.config.settings import ModelSettings
from greenroom.replies.service import ChatService
from greenroom.worker.interface import Busy
from tests.discord.connecting import PLAIN_SEND, WEBHOOK_SEND, connected, on_disk, recover, settled, texts
from tests.faulty_worker import FaultyWorker
from tests.local_discord import rules
from tests.local_discord.limits import Limited
from tests.local_discord.members import labels
from tests.local_discord.world import now
from tests.waiting import until


@pytest.fixture(params=[WEBHOOK_SEND, PLAIN_SEND], ids=["webhook", "plain"])
async def route(request, server):
    if request.param == PLAIN_SEND:
        await server.deny(server.world.general, rules.MANAGE_WEBHOOKS)
    return request.param


async def assert_answered_once(server, model):
    """The question has one answer in Discord, and the next prompt has each once."""
    await until(lambda: server.posts)
    await settled(server)
    (answer,) = (post for post in server.showing() if labels(post))
    assert labels(answer) == ["Retry", "Continue"]
    await server.ask("@bot next")
    reply = answer["content"].splitlines()[-1].removeprefix("**Captain Brine:** ")
    assert model.prompts[-1].endswith(f"ship.\nMira: question\nCaptain Brine: {reply}\nMira: next\nCaptain Brine:")


@pytest.mark.parametrize("resumable", [True, False], ids=["resume", "new session"])
async def test_a_gateway_drop(server, model, resumable):
    disconnect = server.gateway.go_quiet()
    await server.say("@bot question")
    await disconnect(resumable)
    await assert_answered_once(server, model)
    assert (server.gateway.resumes, server.gateway.sessions) == ((1, 1) if resumable else (0, 2))


async def test_the_bot_can_be_stopped_while_it_starts_a_new_session(local_discord, chat, model):
    identifying = asyncio.Event()

    async def wait_to_identify(shard, initial):
        identifying.set()
        await asyncio.sleep(3600)

    async with asyncio.timeout(60), connected(local_discord, chat, model) as bot:
        bot.before_identify_hook = wait_to_identify
        await local_discord.gateway.go_quiet()(resumable=False)
        await identifying.wait()
    assert bot.is_closed()
    # discord.py's heartbeat thread for the unfinished session needs the event loop in order to end.
    await until(lambda: not any(thread.name.startswith("keep-alive") for thread in threading.enumerate()))


async def test_repeated_and_reordered_events(server, model, home):
    announce = server.gateway.announce
    await server.ask("@bot hello")
    gone = server.unseen("@bot deleted before it arrived")
    await server.delete(gone)
    await announce("MESSAGE_CREATE", gone)

    first = server.unseen("version 1")
    second, third = (first | {"content": f"version {number}", "edited_timestamp": now()} for number in (2, 3))
    for event, version in (("UPDATE", third), ("CREATE", first), ("UPDATE", second), ("CREATE", first)):
        await announce(f"MESSAGE_{event}", version)
    await announce("MESSAGE_UPDATE", first | {"pinned": True})
    await announce("MESSAGE_CREATE", server.posts[0])
    await announce("MESSAGE_UPDATE", server.posts[0] | {"content": "an echo", "edited_timestamp": now()})
    await server.ask("@bot well?")
    assert model.prompts[1].endswith(
        "Mira: hello\nCaptain Brine: Reply 1.\nMira: version 3\nMira: well?\nCaptain Brine:"
    )
    assert b"deleted before" not in on_disk(home)


async def test_rate_limits(server, model, route):
    for _ in range(3):
        server.fail_next(route, Limited(0.05))
    await server.say("@bot question")
    await assert_answered_once(server, model)


async def test_a_global_rate_limit_on_the_typing_sign_does_not_silence_the_bot(server, model, caplog):
    await server.deny(server.world.general, rules.MANAGE_WEBHOOKS)
    server.fail_next(r"POST /channels/\d+/typing", Limited(0.3, "global"))
    model.may_speak.clear()
    await server.say("@bot question")
    await until(lambda: "Global rate limit" in caplog.text)
    model.may_speak.set()
    await assert_answered_once(server, model)


@pytest.mark.parametrize("applied", [False, True], ids=["before it was applied", "after"])
async def test_a_server_error_on_a_send(server, model, route, applied):
    server.fail_next(route, 502, applied)
    await server.say("@bot question")
    await assert_answered_once(server, model)


@pytest.mark.parametrize("applied", [False, True], ids=["before it was applied", "after"])
async def test_a_server_error_that_discord_py_does_not_retry(server, model, applied):
    await server.deny(server.world.general, rules.MANAGE_WEBHOOKS)
    server.fail_next(PLAIN_SEND, 503, applied)
    await server.say("@bot question")
    await settled(server)
    await recover(server)
    await assert_answered_once(server, model)


@pytest.mark.parametrize("noticed", [True, False], ids=["with its event", "without"])
async def test_a_permission_lost_mid_reply(server, model, noticed):
    general = server.world.general
    await server.deny(general, rules.MANAGE_WEBHOOKS * (not noticed))
    model.may_speak.clear()
    await server.say("@bot first")
    await until(lambda: model.running)
    if noticed:
        await server.deny(general, rules.SEND)
        await server.command("help")
    else:
        general["permission_overwrites"][0]["deny"] = str(rules.SEND)
    model.may_speak.set()
    await settled(server)
    assert server.posts == []
    await server.deny(general, 0)
    await server.ask("@bot second")
    assert model.prompts[-1].endswith("Mira: first\nMira: second\nCaptain Brine:")


async def test_the_trigger_deleted_mid_reply(server, model, home, route, quick_streams):
    model.will_say(" So you like kelp, do you, matey?")
    model.pause_after = 6
    question = await server.say("@bot I like kelp")
    await until(lambda: server.posts)
    await server.delete(question)
    await settled(server)
    assert (server.showing(), model.running) == ([], 0)
    assert b"kelp" not in on_disk(home)


async def test_the_draft_deleted_by_a_moderator_is_not_posted_again(server, model, home, quick_streams):
    model.will_say(" Something about kelp, and then more.")
    model.pause_after = 6
    await server.delete(await server.ask("@bot hello"))
    model.may_speak.set()
    await settled(server)
    assert server.showing() == []
    await server.ask("@bot again")
    assert "kelp" not in model.prompts[-1]


async def test_a_thread_archived_mid_reply(server, model, route, quick_streams):
    thread = await server.open_thread(server.world.general)
    model.will_say(" One two three four five six.")
    model.pause_after = 3
    await server.ask("@bot count", thread)
    await server.set_thread(thread, archived=True)
    model.may_speak.set()
    await settled(server)
    (answer,) = texts(server.showing(thread))
    assert answer.endswith("One two three four five six.")


async def test_a_thread_locked_mid_reply(server, model, route):
    thread = await server.open_thread(server.world.general)
    model.may_speak.clear()
    await server.say("@bot first", thread)
    await until(lambda: model.running)
    await server.set_thread(thread, archived=True, locked=True)
    model.may_speak.set()
    await settled(server)
    assert server.posts == []
    await server.set_thread(thread, archived=False, locked=False)
    await server.ask("@bot second", thread)
    assert model.prompts[-1].endswith("Mira: first\nMira: second\nCaptain Brine:")


@pytest.mark.parametrize("mid_reply", [False, True], ids=["at the message", "at the reply"])
async def test_a_locked_database(server, model, home, mid_reply):
    if mid_reply:
        model.may_speak.clear()
        await server.say("@bot question")
        await until(lambda: model.running)
    with closing(sqlite3.connect(home / "data/greenroom.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        model.may_speak.set()
        if not mid_reply:
            await server.say("@bot question")
        assert "did not work" in (await server.command("persona use", name="zip", channel=server.world.garden)).text
        await until(lambda: any("can't save" in text for text in texts(server.posts)))
    await settled(server)
    await recover(server)
    await assert_answered_once(server, model)
    assert server.refusals == []  # the command was acknowledged in time


async def test_a_full_disk(server, model, store):
    """SQLite gives the same error at its page limit as on a full disk."""

    def limit(pages):
        return store.queue.run(
            lambda: store.queue.db.connection.driver_connection.execute(f"PRAGMA max_page_count = {pages}").close()
        )

    await server.ask("@bot stored earlier")
    await settled(server)
    await limit(1)
    await server.say("@bot " + "🦜" * 1900)
    await settled(server)
    assert "can't save" in server.posts[1]["content"]
    await limit(10**6)
    await recover(server)
    await settled(server)
    assert [post["content"][-8:] for post in server.showing()] == ["Reply 1.", "up soon.", "Reply 2."]
    assert "stored earlier" in model.prompts[-1]


async def test_the_worker_killed_mid_reply(local_discord, catalog, vocabulary, store, tmp_path):
    server = local_discord
    async with (
        FaultyWorker(ModelSettings(), tmp_path) as worker,
        connected(server, ChatService(catalog, store, worker), worker),
    ):
        await server.say("@bot stall")
        await until((tmp_path / "stalled").exists)
        psutil.Process(worker.pid).kill()
        await settled(server)
    assert texts(server.showing()) == ["All is well."]


async def test_what_is_shed_gets_one_brief_sign(server, model):
    model.will_say(*[Busy()] * 5)
    for number in range(5):
        await server.say("@bot hello", author=server.world.add_user(f"User{number}"))
    await settled(server)
    assert texts(server.posts) == ["-# I'm too busy just now. Please ask again in a moment."]
    await recover(server)
    await asyncio.sleep(0)
    assert len(model.requests) == 5  # and no answer comes later


async def test_a_refused_retry_leaves_the_old_reply_in_history(server, chat, model, store):
    post = await server.ask("@bot question")
    await settled(server)
    server.fail_next(r"PATCH /webhooks/\d+/hook-\d+/messages/\d+", 400)
    await server.command("retry")
    await settled(server)
    assert (post["content"], len(model.requests), await store.replies.pending()) == ("Reply 1.", 2, [])
    await server.ask("@bot again")
    assert "Captain Brine: Reply 1.\n" in model.prompts[-1]
