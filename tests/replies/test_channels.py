import asyncio

import pytest

from greenroom.domain import Message
from greenroom.replies.notices import TOO_BUSY, Notice
from greenroom.replies.service import ChatService
from greenroom.store.store import Store
from tests.talking import A, B, Recorder, reply, updates
from tests.waiting import until


async def test_a_flood_of_emoji_leaves_the_persona_and_the_conversation(chat, model, vocabulary):
    for number in range(20):
        await reply(chat, f"message number {number} about nothing much")
    await reply(chat, "🦜" * 2000)
    request, prompt = model.requests[-1], model.prompts[-1]
    assert len(request.prompt) + request.params.max_new_tokens <= vocabulary.window
    assert "His parrot is called Biscuit." in prompt
    assert "message number 19" in prompt
    assert "Mira: " + "🦜" * 50 in prompt


async def test_channels_are_separate_also_after_a_restart(chat, model, home, catalog, vocabulary):
    await reply(chat, "hello", channel=B)
    await chat.use_persona(A, "slate")
    await chat.use_preset(A, "wild")
    await reply(chat, "the secret is kelp", channel=A)
    async with Store(home / "data/greenroom.db") as reopened:
        restarted = ChatService(catalog, reopened, model)
        await reply(restarted, "again", channel=B)
        await reply(restarted, "again", channel=A)
    assert model.prompts[2] == model.prompts[0] + " Reply 1.\nMira: again\nCaptain Brine:"
    assert model.prompts[3] == model.prompts[1] + " Reply 2.\nMira: again\nDetective Slate:"
    assert [request.params.min_p for request in model.requests] == [0, 0.08, 0, 0.08]


async def test_most_prompts_extend_the_one_before(chat, model):
    for number in range(90):
        await reply(chat, f"message {number}: " + "and so on " * 6)
    steps = sum(not after.startswith(before) for before, after in zip(model.prompts, model.prompts[1:], strict=False))
    assert "message 0:" not in model.prompts[-1]
    assert 3 <= steps <= 10


async def test_a_message_is_stored_before_its_reply_is_attempted(chat, model, store):
    model.may_speak.clear()
    job = await chat.intake.hear(Message(A, "1", "Mira", "hello", post="7"), Recorder())
    assert model.requests == []
    assert (await store.turns.of_post("7")).text == "hello"
    assert await store.replies.pending() == [job.record]


async def test_two_people_who_ask_at_once_are_answered_in_turn(chat, model):
    await asyncio.gather(reply(chat, "one"), reply(chat, "two", speaker="Omar"))
    assert model.prompts[0].endswith("\nMira: one\nCaptain Brine:")
    assert model.prompts[1].endswith("\nMira: one\nCaptain Brine: Reply 1.\nOmar: two\nCaptain Brine:")


@pytest.mark.parametrize("change", [lambda chat: chat.reset(A), lambda chat: chat.use_persona(A, "zip")])
async def test_a_reset_or_a_switch_cancels_that_channels_reply_only(chat, model, change):
    model.may_speak.clear()
    here, there = (asyncio.create_task(updates(chat, channel=channel)) for channel in (A, B))
    await until(lambda: model.running == 2)
    await change(chat)
    assert await here == []
    model.may_speak.set()
    assert (await there)[-1].turn.text == "Reply 2."


async def test_a_removed_persona_falls_back_with_one_notice(chat, home):
    await chat.use_persona(A, "zip")
    (home / "personas/zip.yaml").unlink()
    chat.catalog.reload()
    first, second = await updates(chat), await updates(chat)
    assert first[0] == Notice("The persona 'zip' is gone, so Captain Brine takes over.", failed=False)
    assert first[-1].role.id == "brine"
    assert not any(isinstance(update, Notice) for update in second)


async def test_a_removed_preset_falls_back_with_one_notice(chat, home, model):
    (home / "config.yaml").write_text("presets: {hot: {temperature: 3}}")
    chat.catalog.reload()
    await chat.use_preset(A, "hot")
    (home / "config.yaml").write_text("presets:")
    chat.catalog.reload()
    seen = await updates(chat) + await updates(chat)
    assert [update.text for update in seen if isinstance(update, Notice)] == [
        "The preset 'hot' is gone, so the persona's own is back."
    ]
    assert model.requests[0].params.temperature == chat.catalog.presets["balanced"].temperature


async def test_a_window_step_is_read_ahead_before_anyone_waits_for_it(chat, model):
    await reply(chat)
    for number in range(45):
        model.read.clear()
        aside = f"aside {number}: "
        await chat.intake.record(Message(A, "2", "Omar", aside + "and so on " * 6, addressed=False))
        await until(lambda aside=aside: any(aside in model.vocabulary.decode(tokens) for tokens in model.read))
        foreseen = model.read.copy()
        await reply(chat, f"question {number}")
        assert any(model.requests[-1].prompt[: len(start)] == start for start in foreseen)
    assert "aside 10:" not in model.prompts[-1]


async def test_a_channel_that_has_not_talked_to_the_bot_lately_is_not_read_ahead(chat, model, store):
    await store.channels.configure(B, listening=True)
    await chat.intake.record(Message(B, "2", "Omar", "just us", addressed=False))
    await reply(chat)
    await until(lambda: model.read)
    assert not any("just us" in model.vocabulary.decode(tokens) for tokens in model.read)


@pytest.mark.parametrize(
    ("waited", "queued", "answered"), [(50, 0, True), (70, 0, False), (5, 40, True), (15, 40, False)]
)
async def test_a_stale_question_is_turned_away(chat, model, waited, queued, answered):
    recorder = Recorder()
    job = await chat.intake.hear(Message(A, "1", "Mira", "hello"), recorder)
    job.started_at -= waited
    model.running = queued
    await job.wait()
    assert (recorder.updates != [TOO_BUSY]) == answered
