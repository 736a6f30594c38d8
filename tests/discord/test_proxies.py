"""A proxied message is one turn, by its sender, in its place, and is answered once."""

import pytest

from tests.discord.connecting import configure, on_disk, query, settled, texts
from tests.local_discord.proxies import PluralKit, Tupperbox

PICTURE = {"id": "1", "filename": "cat.png", "size": 1, "url": "", "proxy_url": "", "content_type": "image/png"}
CHARACTERS = {"a:": "Alice", "b:": "Bram"}


def history(home):
    return [f"{speaker}: {text}" for speaker, text in query(home, "SELECT speaker, text FROM turns ORDER BY id")]


@pytest.mark.parametrize("relayed", [False, True], ids=["", "also a relay bot"])
@pytest.mark.parametrize("deletes_first", [False, True])
@pytest.mark.parametrize("answered_first", [False, True])
async def test_a_tag_after_the_mention(server, chat, model, home, answered_first, deletes_first, relayed):
    proxy = PluralKit(server, "PluralKit", CHARACTERS)
    if relayed:
        configure(chat, discord={"relay_bots": [proxy.webhook["application_id"]]})
    original = await server.say("@bot a: hi")
    if answered_first:
        await settled(server)
    await proxy.proxy(original, deletes_first=deletes_first)
    await settled(server)
    (answer,) = texts(server.showing())
    assert history(home) == ["Alice: hi", f"Captain Brine: {answer.splitlines()[-1]}"]
    await server.command("retry")
    await settled(server)
    assert model.prompts[-1].endswith("\nAlice: hi\nCaptain Brine:")


@pytest.mark.parametrize("deletes_first", [False, True])
async def test_a_reply_with_a_quoted_header_and_two_characters(server, home, deletes_first):
    first = await server.ask("@bot hello")
    await settled(server)
    original = await server.say(
        "a: and then what happened to the ship and all of her crew?\nb: do tell", reply_to=first
    )
    await settled(server)
    await Tupperbox(server, "Tupperhook", CHARACTERS).proxy(original, deletes_first=deletes_first)
    await settled(server)
    assert history(home)[2:] == [
        "Alice: and then what happened to the ship and all of her crew?",
        "Captain Brine: Reply 2.",
        "Bram: do tell",
    ]
    assert len(server.posts) == 2


async def test_a_repost_follows_its_edits_and_its_senders_block(server, chat, home):
    await server.ask("@bot hello")
    original = await server.say("a:", attachments=[PICTURE])
    (repost,) = await PluralKit(server, "PluralKit", CHARACTERS).proxy(original)
    await server.edit(repost, "my cat")
    await settled(server)
    assert history(home)[-1] == "Alice: my cat [image: cat.png]"
    configure(chat, discord={"block": {"users": [server.world.mira["id"]]}})
    await server.edit(repost, "blocked words")
    await settled(server)
    assert (b"my cat" in on_disk(home), b"blocked words" in on_disk(home)) == (False, False)


@pytest.mark.parametrize(("content", "fields"), [("", {"attachments": [PICTURE]}), ("the tide", {})])
async def test_another_webhooks_post_does_not_replace_a_message_that_stays(server, home, content, fields):
    feed = server.webhooks.add(server.world.general, "Feed", server.world.add_user("Feed", bot=True))
    await server.ask("@bot hello")
    await settled(server)
    message = await server.say("watch the tide")
    await server.say_through(feed, "Weather", content, **fields)
    await settled(server)
    assert history(home)[2:] == ["Mira: watch the tide"]
    await server.edit(message, "watch the moon")
    await settled(server)
    assert history(home)[2:] == ["Mira: watch the moon"]
