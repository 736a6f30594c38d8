"""Each question keeps one answer, in its own channel, within the limits that Discord does not announce."""

import re

import pytest

from tests.discord.connecting import (
    HISTORY_READ,
    PLAIN_SEND,
    WEBHOOK_SEND,
    configure,
    query,
    recover,
    settled,
    texts,
)
from tests.local_discord import rules
from tests.local_discord.members import labels
from tests.local_discord.world import VOICE
from tests.waiting import until


async def test_a_doubled_post_is_removed_once_discord_recovers(server, home):
    await server.ask("@bot hello")
    await settled(server)
    server.fail_next(WEBHOOK_SEND, 503, applied=True)
    server.fail_next(HISTORY_READ, 503)
    await server.say("@bot question")
    await until(lambda: len(server.posts) == 3)
    await until(lambda: texts(server.showing()) == ["Reply 1.", "Reply 2."])
    await settled(server)
    assert query(home, "SELECT text FROM turns WHERE persona NOT NULL") == [("Reply 1.",), ("Reply 2.",)]


async def test_a_reply_does_not_take_over_the_unrecorded_post_of_another(server):
    await server.deny(server.world.general, rules.MANAGE_WEBHOOKS)
    server.fail_next(PLAIN_SEND, 503)
    server.fail_next(PLAIN_SEND, 503, applied=True)
    await server.say("@bot one")
    await server.say("@bot two", author=server.world.omar)
    await settled(server)
    await recover(server)
    await settled(server)
    assert sorted(texts(server.showing())) == ["**Captain Brine:** Reply 1.", "**Captain Brine:** Reply 2."]


@pytest.mark.parametrize("seconds_ago", [0, 120])
async def test_a_question_edited_out_of_character_and_back_keeps_its_place_and_its_answer(server, model, seconds_ago):
    question = await server.say("@bot the question", seconds_ago=seconds_ago)
    await settled(server)
    for content in ("(( oops", "@bot the question"):
        await server.edit(question, content)
        await settled(server)
    assert len(server.posts) == 1
    await server.ask("@bot next")
    assert model.prompts[-1].endswith("Mira: the question\nCaptain Brine: Reply 1.\nMira: next\nCaptain Brine:")


@pytest.mark.parametrize("why", ["deleted", "failed"])
async def test_retry_means_the_latest_question_even_if_it_has_no_answer(server, model, why):
    omar = server.world.omar
    await server.ask("@bot first")
    await settled(server)
    if why == "failed":
        model.will_say(*[""] * 4)
    second = await server.ask("@bot second", author=omar)
    await settled(server)
    await server.delete(second)
    await settled(server)
    model.will_say(" A new one.")
    await server.command("retry", user=omar, permissions=rules.MANAGE_MESSAGES)
    await settled(server)
    assert texts(server.showing()) == ["Reply 1.", "A new one."]
    assert model.prompts[-1].endswith("Omar: second\nCaptain Brine:")


@pytest.mark.parametrize("announced", [True, False], ids=["with its event", "before its event"])
async def test_a_moved_webhook_does_not_carry_replies_to_another_channel(server, announced):
    world = server.world
    await server.ask("@bot hello")
    await settled(server)
    (webhook,) = world.webhooks.values()
    if announced:
        await server.webhooks.move(webhook, world.garden)
    else:
        webhook["channel_id"] = world.garden["id"]
    await server.say("@bot a private matter")
    await settled(server)
    assert (len(server.showing(world.general)), server.showing(world.garden)) == (2, [])
    assert len(server.posts) == (2 if announced else 3)


async def test_webhook_posts_keep_within_a_channels_limit_and_the_rest_are_plain(server, chat, monkeypatch):
    monkeypatch.setattr("tests.local_discord.limits.WEBHOOK_POSTS_PER_CHANNEL", (30, 60 / server.limits.time_scale))
    configure(chat, chat={"replies_per_minute": 0})
    other = server.webhooks.add(server.world.general, "Feed", server.world.add_user("Feed", bot=True))
    for _ in range(10):
        server.limits.take_webhook_post(server.world.general)
        await server.say_through(other, "Feed", "news")
    for number in range(25):
        await server.ask(f"@bot question {number}")
    await settled(server)
    assert ["webhook_id" in post for post in server.posts] == [True] * 17 + [False] * 8


async def test_edits_of_old_posts_keep_within_their_limit(server, model, quick_streams, monkeypatch):
    monkeypatch.setattr("tests.local_discord.limits.OLD_EDITS_PER_CHANNEL", (3, 6 / server.limits.time_scale))
    with monkeypatch.context() as earlier:
        new_id = server.world.new_id
        earlier.setattr(server.world, "new_id", lambda seconds_ago=0: new_id(seconds_ago=4000))
        post = await server.ask("@bot hello")
    await settled(server)
    model.seconds_a_token = 0.02
    for word in ("one", "two", "three", "four"):
        model.will_say(f" {word}" * 8)
        await server.press(post, "Retry")
        await settled(server)
    assert (post["content"].split(), server.limits.exceeded) == (["four"] * 8, 0)


@pytest.mark.parametrize(("obstacle", "named"), [("most_webhooks", "as many webhooks"), ("requires_2fa", "two-factor")])
async def test_a_server_that_refuses_webhooks_is_asked_once(server, caplog, obstacle, named):
    world = server.world
    setattr(world, obstacle, {"most_webhooks": 0, "requires_2fa": True}[obstacle])
    for channel in (world.general, world.garden) * 2:
        assert (await server.ask("@bot hello", channel))["author"] == world.bot
        await settled(server)
    assert (len(server.refusals), caplog.text.count(named)) == (1, 1)


async def test_a_voice_channels_text_needs_connect(server, caplog):
    voice = await server.open_channel("voice", type=VOICE, bitrate=64000, user_limit=0)
    for _ in range(3):
        await server.say("@bot hello", voice)
        await settled(server)
    assert (server.refusals, "lacks Connect" in caplog.text) == ([], True)
    server.world.granted |= rules.CONNECT
    await server.gateway.dispatch("GUILD_CREATE", server.world.guild(server.world.guild_id))
    await server.ask("@bot hello again", voice)


async def test_link_previews_stay_off_when_a_plain_reply_is_edited(server, model, quick_streams):
    """Without the history, the final text finds its draft through the nonce."""
    await server.deny(server.world.general, rules.HISTORY)
    server.fail_next(PLAIN_SEND, 503, applied=True)
    model.will_say(" One two three four five six.")
    model.pause_after = 3
    post = await server.ask("@bot count")
    model.may_speak.set()
    await settled(server)
    assert (server.posts, labels(post)) == ([post], ["Retry", "Continue"])
    assert any(re.match("PATCH /channels", request) for request in server.requests)
    assert post["flags"] & rules.SUPPRESS_EMBEDS
