"""Erasure reaches all that it should, whatever the size and the state of the database."""

import asyncio

import pytest

from tests.discord.connecting import confirm, on_disk, query, recover, settled, texts
from tests.waiting import until


def on_the_connection(store, work):
    return store.queue.run(lambda: work(store.queue.db.connection.driver_connection))


@pytest.mark.parametrize("how", ["recalled", "quoted"])
async def test_forget_me_erases_the_answers_to_others_that_drew_on_my_messages(server, model, home, recall, how):
    omar = server.world.omar
    model.will_say(" Good day to you.", " Waffles, a fine name for any hound.")
    await server.ask("@bot hello", author=omar)
    fact = await server.say("My dog is called Waffles.")
    if how == "recalled":
        await server.ask("@bot What is Mira's dog called?", author=omar)
    else:
        await server.ask("@bot say that again", author=omar, reply_to=fact)
    await settled(server)
    assert "Waffles" in server.posts[-1]["content"]
    await confirm(server, "forget me", "Erase my messages")
    assert (b"affles" in on_disk(home), b"Good day" in on_disk(home)) == (False, True)


async def test_a_reply_is_written_again_if_what_it_recalled_is_forgotten_meanwhile(server, model, home, recall):
    await server.ask("@bot hello", author=server.world.omar)
    await server.say("My dog is called Waffles.")
    model.will_say(" Waffles, a fine name for any hound.", " I have no idea.")
    model.may_speak.clear()
    await server.say("@bot What is Mira's dog called?", author=server.world.omar)
    await until(lambda: model.running)
    await confirm(server, "forget me", "Erase my messages")
    model.may_speak.set()
    await settled(server)
    assert (texts(server.showing())[-1], b"affles" in on_disk(home)) == ("I have no idea.", False)


async def test_forgetting_in_a_large_database_is_real_and_made_of_short_steps(server, store, home):
    await server.ask("@bot hello", author=server.world.omar)
    await settled(server)
    fill = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 80000) "
        "INSERT INTO turns (channel, author, speaker, text, created_at) "
        "SELECT ?, iif(i % 80, 'omar', ?), 'Someone', iif(i % 80, hex(randomblob(20)), 'kelpie ' || i), 0 FROM n"
    )
    query(home, fill, server.world.general["id"], server.world.mira["id"])
    assert query(home, "SELECT count(*) > 500 FROM turn_words_data") == [(True,)]
    statements = []
    await on_the_connection(store, lambda raw: raw.set_trace_callback(statements.append))

    direct = server.world.add_dm(server.world.mira)
    for erased in ("1,002", "2", "2"):
        await server.ask("my kelpie is a secret", direct)
        await settled(server)
        assert (await confirm(server, "forget me", "Erase my messages")).text == f"Erased {erased} stored messages."
        assert b"kelpi" not in on_disk(home)
    assert [each for each in statements if "VACUUM" in each or "optimize" in each] == []
    deletions = [each for each in statements if each.startswith("DELETE FROM turns")]
    assert max(deletion.count(",") for deletion in deletions) < 200


async def test_the_sweep_rebuilds_a_large_file_in_a_lull(server, chat, store, monkeypatch):
    monkeypatch.setattr("greenroom.store.wiping.SMALL_FILE", 0)
    monkeypatch.setattr("greenroom.replies.privacy.LULL_SECONDS", 0.05)
    await server.ask("@bot a secret")
    await confirm(server, "forget me", "Erase my messages")
    assert await store.wiping.is_due()
    await asyncio.wait_for(chat.privacy.sweep(), 60)
    assert not await store.wiping.is_due()


@pytest.mark.parametrize("what", ["thread", "message", "edit"])
async def test_what_is_deleted_while_nothing_can_be_written_is_erased_once_it_can(server, store, home, caplog, what):
    thread = await server.open_thread(server.world.general)
    message = await server.say("@bot a secret", thread)
    await settled(server)
    await on_the_connection(store, lambda raw: raw.execute("PRAGMA query_only = ON").close())
    match what:
        case "thread":
            await server.remove_channel(thread)
        case "message":
            await server.delete(message)
        case "edit":
            await server.edit(message, "@bot nothing")
    await settled(server)
    assert (b"a secret" in on_disk(home), "Traceback" in caplog.text) == (True, False)
    await on_the_connection(store, lambda raw: raw.execute("PRAGMA query_only = OFF").close())
    await recover(server)
    assert b"a secret" not in on_disk(home)
