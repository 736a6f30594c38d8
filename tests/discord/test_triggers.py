"""When the bot speaks, and what it reads."""

import random

import pytest

from tests.discord.connecting import configure, connected, on_disk, settled, texts
from tests.local_discord.rules import MANAGE_CHANNELS
from tests.waiting import until


@pytest.fixture
def set_mode(server, chat):
    configure(chat, chat={"burst_seconds": 0})
    return lambda mode, **values: server.command("channel mode", permissions=MANAGE_CHANNELS, mode=mode, **values)


@pytest.mark.parametrize(("mode", "answered"), [("off", []), ("mention", [0]), ("name", [0, 1]), ("always", [0, 1, 2])])
async def test_modes(server, model, set_mode, home, mode, answered):
    assert not (await set_mode(mode)).private
    thread = await server.open_thread(server.world.general)
    for channel in (server.world.general, thread):
        for line in ("@bot line 0", "hey brine, line 1", "a submarine, line 2"):
            await server.say(line, channel)
            await settled(server)
    assert [int(prompt.split("\n")[-2][-1]) for prompt in model.prompts] == answered * 2
    assert (b"submarine" in on_disk(home)) == (mode != "off")


async def test_the_mode_needs_manage_channels_and_what_was_said_while_off_stays_unread(server, model, set_mode):
    assert "Manage Channels" in (await server.command("channel mode", mode="always")).text
    await set_mode("off")
    await server.say("@bot a secret")
    await settled(server)
    await set_mode("mention")
    await server.ask("@bot hello")
    assert "secret" not in model.prompts[0]


async def test_a_chance_of_joining_in(server, set_mode):
    await set_mode("mention", chance=30)
    random.seed(1)
    for number in range(40):
        await server.say(f"chatter {number}")
        await settled(server)
    assert 5 <= len(server.posts) <= 20


async def test_a_burst_gets_one_answer_and_two_people_get_two(server, model, chat, set_mode):
    await set_mode("name")
    configure(chat, chat={"burst_seconds": 0.5})
    for line in ("hey brine", "quick question", "where is the rum?"):
        await server.say(line)
    await server.say("brine, me too", author=server.world.omar)
    await settled(server)
    assert len(server.posts) == 2
    assert model.prompts[0].endswith("Mira: hey brine\nMira: quick question\nMira: where is the rum?\nCaptain Brine:")


async def test_a_burst_of_mentions_gets_one_answer(server, model):
    model.may_speak.clear()
    for number in range(30):  # more than the rate limit, which counts the burst once
        await server.say(f"@bot part {number}")
    await until(lambda: model.prompts and "part 29" in model.prompts[-1])
    model.may_speak.set()
    await settled(server)
    assert len(server.posts) == 1


async def test_the_model_reads_what_people_see(server, model):
    world = server.world
    world.nicks[world.mira["id"]] = "Captain's Mate"
    picture = {"id": "1", "filename": "cat.png", "size": 1, "url": "", "proxy_url": "", "content_type": "image/png"}
    forward = {"type": 0, "content": "tide at <t:0:t>", "embeds": [], "attachments": [], "mentions": []}
    forward |= {"timestamp": "2020-01-01T00:00:00+00:00", "edited_timestamp": None}
    await server.ask(f"@bot <@&{world.crew_role}> meet <t:1700000000:D> <t:9999999999999>")
    await server.say("", attachments=[picture], sticker_items=[{"id": "2", "name": "Wave", "format_type": 1}])
    await server.say("", message_snapshots=[{"message": forward}], message_reference={"type": 1, "channel_id": "1"})
    await server.say("(( out of character ))")
    await server.say("@bot (( not this either")
    await server.say("pinned something", type=6)
    await server.ask("@bot well?")
    assert model.prompts[1].splitlines()[-6:-1] == [
        "Captain's Mate: @Crew meet 14 November 2023 some time",
        "Captain Brine: Reply 1.",
        "Captain's Mate: [sticker: Wave] [image: cat.png]",
        "Captain's Mate: [forwarded: tide at 00:00 UTC]",
        "Captain's Mate: well?",
    ]


@pytest.mark.parametrize("stored", [True, False])
async def test_a_quoted_message_from_beyond_the_window_reaches_the_prompt(server, model, home, stored):
    if stored:
        await server.ask("@bot hello")
    old = await server.say("the key is under the mat", author=server.world.omar)
    for number in range(60):
        await server.say(f"filler {number} " + "and so on " * 6)
    await server.ask("@bot where?", reply_to=old)
    assert model.prompts[-1].count("under the mat") == 1
    assert "[Mira is replying to Omar, who said: the key is under the mat]\nMira: where?" in model.prompts[-1]
    await server.delete(old)
    await settled(server)
    assert b"under the mat" not in on_disk(home)


async def test_the_first_mention_reads_the_recent_messages(server, model):
    server.world.nicks[server.world.omar["id"]] = "Chef"
    server.unseen("@bot an old question", seconds_ago=3600)
    await server.say("I made soup", author=server.world.omar)
    await server.say("beep", author=server.world.add_user("Other", bot=True))
    await server.ask("@bot what did he make?")
    await settled(server)
    (prompt,) = model.prompts
    assert prompt.endswith("\nMira: an old question\nChef: I made soup\nMira: what did he make?\nCaptain Brine:")


@pytest.mark.parametrize("answered_first", [False, True])
@pytest.mark.parametrize("deleted_first", [False, True])
async def test_a_proxied_message_is_one_turn_by_its_sender_answered_once(
    server, model, chat, answered_first, deleted_first
):
    proxy = server.webhooks.add(server.world.general, "PluralKit", server.world.add_user("PluralKit", bot=True))
    model.may_speak.clear()
    original = await server.say("a: @bot I draw my sword")
    await until(lambda: model.running)
    if answered_first:
        model.may_speak.set()
        await settled(server)
    if deleted_first:
        await server.delete(original)
    await server.say_through(proxy, "Alice the Bold", "@bot I draw my sword")
    if not deleted_first:
        await server.delete(original)
    await server.command("privacy")
    await until(lambda: not server.bot.greenroom._frontend._events._locks)
    model.may_speak.set()
    await settled(server)

    assert len(server.posts) == 1
    mine = await chat.privacy.export(server.world.mira["id"])
    assert [(turn["speaker"], turn["text"]) for turn in mine] == [("Alice the Bold", "I draw my sword")]


async def test_without_the_content_intent(local_discord, chat, model):
    server = local_discord
    server.gateway.content_intent_allowed = False
    configure(chat, discord={"message_content": False})
    async with connected(server, chat, model):
        await server.say("unreadable", sticker_items=[{"id": "2", "name": "Wave", "format_type": 1}])
        question = await server.say("@bot by mention")
        await settled(server)
        await server.ask("by direct message", server.world.add_dm(server.world.mira))
        await server.edit(question, "no longer a mention, so withheld")
        await server.command("say", text="by command")
        await settled(server)
        assert "mention me" in (await server.ask("by reply", reply_to=server.posts[0]))["content"]
        assert "Intent" in (await server.command("channel mode", permissions=MANAGE_CHANNELS, mode="always")).text
    assert model.prompts[2].endswith(
        "ship.\nMira: by mention\nCaptain Brine: Reply 1.\nMira: by command\nCaptain Brine:"
    )
    assert len(texts(server.posts)) == 4
