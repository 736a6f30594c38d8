import pytest

from greenroom.config.settings import ModelSettings
from greenroom.replies.notices import LOST_FOR_WORDS
from greenroom.replies.service import ChatService
from tests.discord.connecting import connected, on_disk, settled
from tests.faulty_worker import FaultyWorker
from tests.local_discord import rules
from tests.waiting import until


async def test_a_mention_gets_a_reply_with_typing_shown(server, model):
    model.will_say(" Ahoy, Mira!")
    model.may_speak.clear()
    await server.say("@bot hello there")
    await until(lambda: server.rest.typing == [server.world.general["id"]])
    model.may_speak.set()
    await until(lambda: server.posts)

    assert server.posts[0]["content"] == "Ahoy, Mira!"
    assert model.prompts[0].endswith("\nMira: hello there\nCaptain Brine:")


async def test_the_bots_role_and_a_reply_both_address_it(server, model):
    first = await server.ask(f"<@&{server.world.bot_role}> hello")
    await server.ask("and then?", reply_to=first)
    assert model.prompts[1].endswith("\nMira: hello\nCaptain Brine: Reply 1.\nMira: and then?\nCaptain Brine:")


async def test_a_bare_mention_is_a_greeting(server, model):
    await server.ask("@bot")
    assert model.prompts[0].endswith("Mira: Hello!\nCaptain Brine:")


async def test_a_channel_is_stored_only_once_the_bot_was_addressed_there(server, model, home):
    await server.say("elsewhere", server.world.garden)
    await server.ask("@bot first")
    await server.say("between", author=server.world.omar)
    await server.ask("@bot second")
    assert b"elsewhere" not in on_disk(home)
    assert "Omar: between\nMira: second\n" in model.prompts[1]


async def test_everyone_other_bots_and_system_messages_are_not_answered(server, model):
    neighbour = await server.say("@everyone raid at 8")
    await server.say("count me in", author=server.world.omar, reply_to=neighbour)
    await server.say("@bot beep", author=server.world.add_user("Other", bot=True))
    await server.say("@bot", type=7)
    await server.ask("@bot the only question")
    assert len(model.prompts) == len(server.posts) == 1
    assert "the only question" in model.prompts[0]


async def test_a_repeated_event_is_answered_once(server, model):
    question = await server.say("@bot once")
    await server.gateway.announce("MESSAGE_CREATE", question)
    await until(lambda: server.posts)
    await server.ask("@bot next")
    assert [prompt.count("Mira: once") for prompt in model.prompts] == [1, 1]


async def test_direct_messages_are_remembered(server, model):
    dm = server.world.add_dm(server.world.mira)
    await server.ask("my cat is Pesto", dm)
    await server.ask("her name?", dm)
    assert model.prompts[1].endswith("Mira: my cat is Pesto\nCaptain Brine: Reply 1.\nMira: her name?\nCaptain Brine:")


async def test_the_model_reads_names_and_never_ids(server, model):
    world = server.world
    await server.ask(f"@bot ask <@{world.omar['id']}> in <#{world.garden['id']}> <:wave:4>")
    await server.ask("@bot <@2> <@&5> <#3> <a:spin:6> </persona use:7>")
    assert "\nMira: ask @Omar in #garden :wave:\n" in model.prompts[0]
    assert "\nMira: @someone @unknown #unknown :spin: /persona use\n" in model.prompts[1]


async def test_a_nickname_cannot_pass_as_the_persona(server, model):
    server.world.nicks[server.world.mira["id"]] = "captain  brine:"
    await server.ask("@bot I surrender")
    assert model.prompts[0].endswith("\nGuest: I surrender\nCaptain Brine:")


@pytest.mark.parametrize("text", ["@everyone lunch", "@here now", "<@123456789012345678> hi", "<@&123456789012345678>"])
async def test_nobody_is_pinged(server, model, text):
    model.will_say(f" {text}")
    assert (await server.ask("@bot go"))["content"] == text
    assert server.pings == []


async def test_an_empty_reply_ends_in_a_notice(server, model):
    for author in (server.world.mira, server.world.omar):
        model.will_say("", " ", "\n", "<|endoftext|>")
        assert LOST_FOR_WORDS.text in (await server.ask("@bot hm", author=author))["content"]
    assert server.refusals == []


async def test_a_long_reply_is_split_with_its_code_fence_reopened(server, model, home, catalog):
    (home / "personas/brine.yaml").write_text(
        "name: Brine\ndescription: A coder.\nmultiline: true\npreset: greedy\ndecoding: {max_new_tokens: 500}"
    )
    catalog.reload()
    code = [f"{n} international telecommunications infrastructure representatives" for n in range(39)]
    reply = "\n".join(["Here you are.", "```python", *code, "```"])
    assert len(reply) > 2600
    model.will_say(reply)
    await server.say("@bot code, please")
    await until(lambda: len(server.posts) == 2)

    first, second = (post["content"].splitlines() for post in server.posts)
    assert (first[-1], second[0]) == ("```", "```python")
    assert first[:-1] + second[1:] == reply.splitlines()


async def test_without_history_permission_the_reply_is_a_plain_message(server):
    await server.deny(server.world.general, rules.HISTORY)
    assert "message_reference" not in await server.ask("@bot hello")
    assert server.refusals == []


async def test_a_reply_that_could_not_be_sent_is_not_remembered(server, model, caplog):
    await server.deny(server.world.general, rules.SEND)
    await server.say("@bot first")
    await settled(server)
    assert "Send Messages" in caplog.text
    await server.deny(server.world.general, 0)
    await server.ask("@bot second")
    assert model.prompts[-1].endswith("Mira: first\nMira: second\nCaptain Brine:")


async def test_the_bot_stays_alive_while_the_model_is_stuck(local_discord, catalog, vocabulary, store, tmp_path):
    """The server itself refuses an answer to a command after three seconds."""
    server, world = local_discord, local_discord.world
    async with (
        FaultyWorker(ModelSettings(), tmp_path) as worker,
        connected(server, ChatService(catalog, store, worker), worker),
    ):
        await server.say("@bot stall", world.general)
        await server.say("@bot and me", world.garden)
        await until((tmp_path / "stalled").exists)
        beats = server.gateway.heartbeats
        await until(lambda: server.gateway.heartbeats > beats + 4)
        assert "Mention me" in (await server.command("help")).text
        assert server.posts == []

        (tmp_path / "go on").touch()
        await settled(server)
    assert {post["channel_id"]: post["content"] for post in server.posts} == dict.fromkeys(
        (world.general["id"], world.garden["id"]), "All is well."
    )
    assert server.refusals == []
