"""Personas under their own names and faces; streaming; the buttons."""

import base64

import pytest

from greenroom.domain import ChannelRef
from tests.discord.connecting import connected, settled, texts
from tests.local_discord import rules
from tests.local_discord.members import labels
from tests.local_discord.world import FORUM
from tests.waiting import until


def write_persona(home, catalog, id, **keys):
    lines = {"description": "Someone.", **keys}
    (home / f"personas/{id}.yaml").write_text("".join(f"{key}: {value}\n" for key, value in lines.items()))
    assert catalog.reload().errors == []


async def test_a_persona_has_its_name_and_picture_on_a_reused_webhook(local_discord, chat, model, home):
    server = local_discord
    for _ in range(2):  # also after a restart
        async with connected(server, chat, model):
            await server.ask("@bot hello")
            await settled(server)
    picture = base64.b64encode((home / "personas/brine.png").read_bytes()).decode()
    assert [(post["author"]["username"], post["picture"]) for post in server.posts] == [
        ("Captain Brine", f"data:image/png;base64,{picture}")
    ] * 2
    assert len(server.world.webhooks) == 1
    assert server.rest.edits == []  # a fast reply is one message


async def test_many_faces_share_a_few_webhooks(server, home, catalog):
    write_persona(home, catalog, "web", name="Webb", avatar="https://example.com/w.png")
    for id in [*catalog.roles, "brine"]:
        await server.command("say", text="hello", persona=id)
        await settled(server)
    assert len({post["picture"] for post in server.posts}) == 7
    assert server.posts[0]["picture"] == server.posts[-1]["picture"]
    assert [post["picture"] for post in server.posts if post["author"]["username"] == "Webb"] == [
        "https://example.com/w.png"
    ]
    assert len(server.world.webhooks) == 6


@pytest.mark.parametrize("parent_type", [0, FORUM])
async def test_a_thread_or_forum_post_has_its_own_history_and_its_parents_persona(server, model, chat, parent_type):
    parent = await server.open_channel("topics", type=parent_type)
    first, second = await server.open_thread(parent), await server.open_thread(parent)
    await chat.use_persona(ChannelRef(parent["id"], server.world.guild_id), "slate")
    await server.ask("@bot the secret is kelp", first)
    post = await server.ask("@bot hello", second)
    assert (post["channel_id"], post["author"]["username"]) == (second["id"], "Detective Slate")
    assert "kelp" not in model.prompts[1]
    assert len(server.world.webhooks) == 1


async def no_permission(server):
    await server.deny(server.world.general, rules.MANAGE_WEBHOOKS)


async def no_room(server):
    for _ in range(15):
        server.webhooks.add(server.world.general, "Other", server.world.omar)


async def deleted(server):
    await server.ask("@bot first")
    await settled(server)
    server.world.webhooks.clear()


@pytest.mark.parametrize("obstacle", [no_permission, no_room, deleted])
async def test_without_a_webhook_the_reply_is_a_plain_message(server, model, obstacle):
    await obstacle(server)
    model.will_say(" Still here.")
    post = await server.ask("@bot hello")
    assert (post["author"], post["content"]) == (server.world.bot, "**Captain Brine:** Still here.")
    await server.ask("and then?", reply_to=post)
    assert "Captain Brine: Still here.\nMira: and then?" in model.prompts[-1]
    assert len(server.refusals) <= 1


@pytest.mark.parametrize("name", ["Clyde of Discord", "everyone"])
async def test_a_name_that_discord_refuses_still_speaks(server, home, catalog, name):
    write_persona(home, catalog, "brine", name=name)
    assert (await server.ask("@bot hello"))["content"] == f"**{name}:** Reply 1."


async def test_a_switch_posts_the_greeting_and_a_reply_asks_whoever_spoke(server, model):
    await server.command("persona use", name="slate")
    await settled(server)
    await server.command("persona use", name="zip")
    await settled(server)
    greeting, _ = server.posts
    assert (greeting["author"]["username"], labels(greeting)) == ("Detective Slate", [])
    assert (await server.ask("what mistake?", reply_to=greeting))["author"]["username"] == "Detective Slate"
    assert f"Detective Slate: {greeting['content']}\n" in model.prompts[0]
    assert (await server.ask("@bot and you?"))["author"]["username"] == "Coach Zip"


async def test_say_asks_any_persona_in_plain_view(server, model):
    echo = await server.command("say", persona="vesper", text="@everyone my future?")
    await settled(server)
    assert (echo.private, echo.text) == (False, "**Mira** to Madame Vesper: @everyone my future?")
    assert model.prompts[0].endswith("Mira: @everyone my future?\nMadame Vesper:")
    assert texts(server.posts) == ["Reply 1."]


async def test_it_is_clear_whom_an_answer_is_for(server, model):
    model.may_speak.clear()
    await server.say("@bot first")
    await until(lambda: model.running)
    await server.say("@bot second", author=server.world.omar)
    await server.say("never mind me", author=server.world.owner)
    await server.command("help")
    model.may_speak.set()
    await settled(server)
    assert texts(server.posts) == ["-# ↪ Mira\nReply 1.", "-# ↪ Omar\nReply 2."]
    assert model.prompts[1].endswith("Omar: second\nCaptain Brine:")


@pytest.mark.parametrize("denied", [0, rules.MANAGE_WEBHOOKS], ids=["webhook", "plain"])
async def test_a_slow_reply_streams_by_merged_edits_inside_the_real_limits(server, model, denied):
    server.limits.time_scale = 1
    await server.deny(server.world.general, denied)
    model.will_say(" @everyone" + " word" * 55)
    model.seconds_a_token = 0.05
    post = await server.ask("@bot go on")
    assert (post["content"][-1], labels(post)) == ("…", ["Stop"])
    await settled(server)
    assert server.posts == [post]
    assert (post["content"].count("word"), labels(post)) == (55, ["Retry", "Continue"])
    assert 1 <= len(server.rest.edits) < 10
    assert server.limits.exceeded == 0


async def test_retry_replaces_the_reply_in_discord_and_in_history_after_a_restart(local_discord, chat, model):
    server = local_discord
    async with connected(server, chat, model):
        post = await server.ask("@bot a joke")
        await settled(server)
    async with connected(server, chat, model):
        await server.press(post, "Retry")
        await settled(server)
        assert texts(server.posts) == ["Reply 2."]
        assert (await server.command("retry")).private
        await settled(server)
        await server.ask("@bot thanks")
        await settled(server)
    assert model.prompts[0] == model.prompts[1] == model.prompts[2]
    assert model.prompts[3].endswith("Mira: a joke\nCaptain Brine: Reply 3.\nMira: thanks\nCaptain Brine:")
    assert [labels(post) for post in server.posts] == [[], ["Retry", "Continue"]]


async def test_continue_extends_the_reply(server, model):
    model.will_say(" Once upon a time.", " There was a parrot.\nMira: no")
    post = await server.ask("@bot a story")
    await settled(server)
    await server.press(post, "Continue")
    await settled(server)
    assert model.prompts[1].endswith("Mira: a story\nCaptain Brine: Once upon a time.")
    assert texts(server.posts) == ["Once upon a time. There was a parrot."]


async def test_a_retry_that_fails_leaves_the_reply_as_it_was(server, model):
    post = await server.ask("@bot hello")
    await settled(server)
    model.will_say(*[" Reply 1."] * 4)
    await server.press(post, "Retry")
    await settled(server)
    assert (post["content"], labels(post)) == ("Reply 1.", ["Retry", "Continue"])


async def test_buttons_are_for_the_asker_and_moderators(server):
    post, omar = await server.ask("@bot hello"), server.world.omar
    await settled(server)
    for refused in (await server.press(post, "Retry", omar), await server.command("retry", user=omar)):
        assert refused.private
        assert "Only the person who asked" in refused.text
    await server.press(post, "Retry", omar, rules.MANAGE_MESSAGES)
    await settled(server)
    assert post["content"] == "Reply 2."


@pytest.mark.parametrize("by_button", [False, True])
async def test_stop_ends_one_channels_reply_and_keeps_what_was_said(server, model, quick_streams, by_button):
    world = server.world
    model.will_say(" la" * 59, " di" * 59)
    model.pause_after = 10
    here, there = await server.ask("@bot sing"), await server.ask("@bot sing", world.garden)
    assert "Only the person" in (await server.command("stop", user=world.omar)).text
    await (server.press(here, "Stop") if by_button else server.command("stop"))
    await until(lambda: labels(here) != ["Stop"])
    model.may_speak.set()
    await settled(server)
    assert (here["content"], there["content"]) == ("la " * 8 + "la", "di " * 58 + "di")
    await server.ask("@bot thanks")
    assert f"Captain Brine: {here['content']}\n" in model.prompts[-1]
