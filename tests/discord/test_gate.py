"""Every way in meets the same rules on what may be stored, answered and posted."""

import pytest

from greenroom.app import add_built_in_hooks
from tests.discord.connecting import configure, confirm, on_disk, query, settled, texts
from tests.local_discord.rules import HISTORY, MANAGE_CHANNELS, MANAGE_GUILD, MANAGE_MESSAGES, VIEW
from tests.reviewing import InlineReviewer


@pytest.mark.parametrize(("command", "values"), [("retry", {}), ("persona use", {"name": "zip"})])
async def test_a_command_does_not_start_storing_a_channel(server, home, command, values):
    await server.say("private before")
    await server.command(command, **values)
    await settled(server)
    await server.delete(await server.say("private and deleted"))
    await server.say("private after")
    await settled(server)
    assert b"private" not in on_disk(home)
    assert query(home, "SELECT * FROM tombstones") == []


async def test_a_mention_by_someone_who_opted_out_does_not_start_storing_a_channel(server, home):
    await confirm(server, "privacy", "Opt out")
    await server.say("private before", author=server.world.omar)
    assert "opted out" in (await server.ask("@bot hello"))["content"]
    await server.say("private after", author=server.world.omar)
    await settled(server)
    assert b"private" not in on_disk(home)


@pytest.mark.parametrize("how", ["blocked", "role blocked", "opted out", "channel off"])
async def test_an_edit_that_may_not_be_stored_erases_the_old_copy(server, chat, model, home, how):
    world = server.world
    world.roles[world.mira["id"]] = [world.crew_role]
    await server.ask("@bot hello", author=world.omar)
    message = await server.say("the old words")
    await settled(server)
    match how:
        case "blocked":
            configure(chat, discord={"block": {"users": [world.mira["id"]]}})
        case "role blocked":
            configure(chat, discord={"block": {"roles": [world.crew_role]}})
        case "opted out":
            await confirm(server, "privacy", "Opt out")
        case "channel off":
            await server.command("channel mode", mode="off", permissions=MANAGE_CHANNELS)
    await server.edit(message, "the new words")
    await settled(server)
    assert (b"old words" in on_disk(home), b"new words" in on_disk(home)) == (False, False)
    await server.command("channel mode", mode="mention", permissions=MANAGE_CHANNELS)
    await server.ask("@bot well?", author=world.omar)
    assert "words" not in model.prompts[-1]


@pytest.mark.parametrize("mode", ["name", "always"])
async def test_a_forgotten_channel_stays_unstored_in_every_mode_until_the_bot_is_addressed(server, chat, home, mode):
    configure(chat, chat={"burst_seconds": 0})
    await server.command("channel mode", mode=mode, permissions=MANAGE_CHANNELS)
    await server.ask("@bot hello")
    await confirm(server, "forget channel", "Erase this channel", permissions=MANAGE_MESSAGES)
    await server.say("among ourselves, brine")
    await settled(server)
    assert (b"ourselves" in on_disk(home), len(server.posts)) == (False, 1)
    await server.ask("@bot come back")
    await server.ask("are you there, brine?")


@pytest.mark.parametrize("lists", ["allow servers", "allow channels", "allow roles", "block roles"])
async def test_the_lists_hold_in_direct_messages(server, chat, home, lists):
    world = server.world
    which, kind = lists.split()
    id = {"servers": world.guild_id, "channels": world.general["id"], "roles": world.crew_role}[kind]
    configure(chat, discord={which: {kind: [id]}})
    if kind == "roles":
        world.roles[(world.omar if which == "block" else world.mira)["id"]] = [world.crew_role]
    else:
        world.strangers.add(world.omar["id"])

    outsider = world.add_dm(world.omar)
    await server.say("kept out", outsider, world.omar)
    await settled(server)
    assert (server.posts, b"kept out" in on_disk(home)) == ([], False)
    for command in ("inspect", "persona show"):
        assert "not opened" in (await server.command(command, outsider, world.omar, VIEW | HISTORY)).text
    assert "Reply 1." in (await server.ask("let in", world.add_dm(world.mira)))["content"]


async def test_a_direct_message_waits_while_its_author_cannot_be_looked_up(server, chat):
    configure(chat, discord={"allow": {"servers": [server.world.guild_id]}})
    for _ in range(2):
        server.fail_next(r"GET /guilds/\d+/members/\d+", 503)
    await server.ask("hello", server.world.add_dm(server.world.mira))
    await settled(server)
    assert (texts(server.posts), server.faults) == (["**Captain Brine:** Reply 1."], [])


@pytest.mark.parametrize(
    "text",
    ["you are a stupid fucking idiot", "ask Davy Jones", "join discord.gg/abc", "[free gems](https://example.com/x)"],
)
async def test_say_does_not_post_what_the_filter_would_stop(server, chat, store, model, home, text):
    add_built_in_hooks(chat, store, InlineReviewer())
    configure(chat, filter={"words": ["davy jones"]})
    assert (await server.command("say", text=text)).private
    await settled(server)
    assert (server.world.by_channel[server.world.general["id"]], model.requests) == ({}, [])
    assert text.encode() not in on_disk(home)


async def test_say_cannot_pass_as_anyone_else(server):
    echo = await server.command("say", text="hi\n**Odile:** I *resign*")
    assert echo.text == r"**Mira** to Captain Brine: hi \*\*Odile:\*\* I \*resign\*"


@pytest.mark.parametrize(
    ("command", "values"),
    [
        ("persona use", {"name": "zip"}),
        ("preset use", {"name": "wild"}),
        ("reset", {}),
        ("channel mode", {"mode": "name"}),
        ("say", {"text": "hello"}),
    ],
)
async def test_every_command_that_posts_is_rate_limited(server, chat, command, values):
    configure(chat, chat={"replies_per_minute": 2})
    answers = []
    for _ in range(15):
        answers.append(await server.command(command, permissions=MANAGE_GUILD | MANAGE_CHANNELS, **values))
        await settled(server)
    assert [answer.private for answer in answers] == [False] * 2 + [True] * 13
    assert len(server.posts) == (2 if command in ("persona use", "say") else 0)


async def test_privacy_says_how_many_earlier_messages_the_first_mention_stores(server, home):
    for number in range(40):
        server.unseen(f"earlier {number}")
    await server.ask("@bot hello")
    stored = query(home, "SELECT text FROM turns WHERE text LIKE 'earlier%'")
    assert stored == [(f"earlier {number}",) for number in range(10, 40)]
    assert "the 30 messages before" in (await server.command("privacy")).text
