"""Who may do what, and what the owner can see."""

import pytest

from tests.discord.connecting import configure, connected, on_disk, settled, texts
from tests.local_discord.rules import HISTORY, MANAGE_MESSAGES, VIEW


@pytest.mark.parametrize("kind", ["servers", "channels", "roles", "users"])
async def test_allow_and_block_lists_apply_live(server, chat, home, kind):
    world = server.world
    world.roles[world.mira["id"]] = [world.crew_role]
    id = {
        "servers": world.guild_id,
        "channels": world.general["id"],
        "roles": world.crew_role,
        "users": world.mira["id"],
    }[kind]
    thread = await server.open_thread(world.general)
    for lists in ({"block": {kind: [id]}}, {"allow": {kind: ["1"]}}, {"allow": {kind: id}, "block": {kind: id}}):
        configure(chat, discord=lists)
        await server.say("@bot kept out")
        await server.say("@bot kept out", thread)
        assert "not opened" in (await server.command("reset")).text
        assert await server.complete("persona use", name="") == []
        await settled(server)  # /privacy stays open to everyone
    assert server.posts == []
    assert b"kept out" not in on_disk(home)
    configure(chat, discord={"allow": {kind: [id]}})
    await server.ask("@bot let in", await server.open_thread(world.general))


async def test_a_blocked_roles_messages_are_not_read_for_context(server, chat, model):
    server.world.roles[server.world.omar["id"]] = [server.world.crew_role]
    configure(chat, discord={"block": {"roles": [server.world.crew_role]}})
    blocked = server.unseen("rude words", author=server.world.omar)
    await server.ask("@bot hello", reply_to=blocked)
    assert "rude" not in model.prompts[0]


async def test_direct_messages_can_be_switched_off(server, chat):
    configure(chat, discord={"direct_messages": False})
    await server.say("hello", server.world.add_dm(server.world.mira))
    await settled(server)
    assert server.posts == []


@pytest.mark.parametrize(
    ("key", "command", "values"), [("may_switch", "persona use", {"name": "zip"}), ("may_reset", "reset", {})]
)
async def test_who_may_switch_and_reset(server, chat, key, command, values):
    world = server.world
    world.roles[world.omar["id"]] = [world.crew_role]

    async def may(user, permissions=0):
        return not (await server.command(command, user=user, permissions=permissions, **values)).private

    configure(chat, discord={key: "moderators"})
    assert [await may(world.omar), await may(world.mira, MANAGE_MESSAGES)] == [False, True]
    configure(chat, discord={key: [world.crew_role]})
    assert [await may(world.omar), await may(world.mira)] == [True, False]
    await settled(server)


async def test_the_rate_limit_is_on_by_default_and_per_person(server):
    for number in range(23):
        await server.say(f"@bot question {number}")
        await settled(server)
    assert texts(server.posts)[19:] == ["Reply 20.", "-# That's a lot of questions. Give me a minute."]
    assert (await server.ask("@bot and me?", author=server.world.omar))["content"] == "Reply 21."


async def test_a_relay_bot_can_be_allowed_and_a_loop_is_capped(server, chat, model):
    bridge = server.webhooks.add(server.world.general, "Bridge", server.world.add_user("Game", bot=True))
    other = server.world.add_user("Parrot", bot=True)
    await server.say_through(bridge, "Steve", "@bot ignored by default")
    await settled(server)
    assert server.posts == []

    configure(chat, discord={"relay_bots": [bridge["application_id"], other["id"]]}, chat={"bot_turns": 3})
    for number in range(6):
        await server.say(f"@bot loop {number}", author=other)
        await settled(server)
    assert len(server.posts) == 3
    await server.say("a human speaks")
    await server.say_through(bridge, "Steve", "@bot how do I craft a boat?")
    await settled(server)
    assert model.prompts[-1].endswith("Steve: how do I craft a boat?\nCaptain Brine:")


@pytest.mark.parametrize(("public", "allow", "warned"), [(True, [], True), (True, [1], False), (False, [], False)])
async def test_start_up_says_when_strangers_can_invite_the_bot(
    local_discord, chat, model, caplog, public, allow, warned
):
    local_discord.world.public_bot = public
    configure(chat, discord={"allow": {"servers": allow}})
    async with connected(local_discord, chat, model):
        assert ("Anyone can invite" in caplog.text) == warned


async def test_inspect_rebuilds_the_prompt_and_says_when_it_has_changed(server, model):
    await server.ask("@bot hello")
    for number in range(45):
        last = await server.say(f"filler {number} " + "and so on " * 6)
    await server.ask("@bot " + "long " * 390)
    await server.say("said afterwards")
    await settled(server)
    assert "permission" in (await server.command("inspect", permissions=VIEW)).text

    report = await server.command("inspect", permissions=VIEW | HISTORY)
    request = model.requests[-1]
    assert report.private
    assert report.files["prompt.txt"].decode() == model.prompts[-1]
    for part in (
        f"balanced and the seed {request.seed}",
        "examples 0, history",
        "reply 60",
        "older messages, the examples",
        "1 long",
        " ms",
    ):
        assert part in report.text
    assert "changed" not in report.text

    await server.edit(last, "something else")
    await settled(server)
    report = await server.command("inspect", permissions=VIEW | HISTORY)
    assert "have changed since" in report.text
    assert b"filler 44" not in report.files["prompt.txt"]


async def test_status(server):
    await server.ask("@bot hello")
    await settled(server)
    assert (await server.command("status")).text.startswith(
        "Model: scripted\nDevice: a script\nQueue: 0 of 64\nLast 1 replies: median"
    )
