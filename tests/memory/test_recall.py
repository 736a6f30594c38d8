import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenroom.domain import Message
from greenroom.memory.recall import Recall
from greenroom.prompt.words import key_words
from tests.discord.connecting import configure, on_disk
from tests.reviewing import InlineReviewer
from tests.talking import A, B, reply

FACT, QUESTION = "My dog is called Waffles.", "What is my dog called?"


@pytest.fixture(autouse=True)
async def recall(chat, store):
    chat.hooks.context.append(Recall(chat.catalog, store, InlineReviewer()))
    for place in (A, B):
        await store.channels.configure(place, listening=True)


async def tell(chat, text, speaker="Mira", post=None):
    await chat.intake.record(Message(A, speaker, speaker, text, addressed=False, post=post))


async def bury(chat):
    for number in range(6):
        await tell(chat, f"{number} " + "the weather goes on and on " * 40, "Omar")


async def test_a_message_from_beyond_the_window_comes_back_beside_the_question(chat, model):
    await tell(chat, "My dog is called Rex.", "Omar")
    await tell(chat, f"Hello all. {FACT} Anyway.")
    await bury(chat)
    await reply(chat, QUESTION)
    assert f"[Mira said: {FACT}]" in model.prompts[0].splitlines()[-4:-2]
    assert "Hello all" not in model.prompts[0]
    assert not (await chat.inspect(A.id)).changed


@pytest.mark.parametrize("how", ["another channel", "reset", "deleted", "edited", "forgotten", "switched off"])
async def test_what_is_gone_or_elsewhere_is_not_recalled(chat, model, home, how):
    await tell(chat, FACT, post="1")
    await bury(chat)
    match how:
        case "reset":
            await chat.reset(A)
        case "deleted":
            await chat.privacy.delete(["1"])
        case "edited":
            await chat.privacy.edit(Message(A, "Mira", "Mira", "My dog is shy.", post="1", edited_at=time.time()))
        case "forgotten":
            await chat.privacy.forget_person("Mira", time.time())
        case "switched off":
            configure(chat, chat={"recall": False})
    await reply(chat, QUESTION, channel=B if how == "another channel" else A)
    assert "Waffles" not in model.prompts[0]
    assert (b"affl" in on_disk(home)) == (how in ("another channel", "reset", "switched off"))
    assert ("My dog is shy" in model.prompts[0]) == (how == "edited")


async def test_a_large_index_loses_erased_words_at_the_next_sweep_even_after_a_restart(chat, home, monkeypatch, store):
    monkeypatch.setattr("greenroom.store.wiping.SMALL_INDEX", 0)
    await tell(chat, FACT, post="1")
    await chat.privacy.delete(["1"])
    assert b"waffl" in on_disk(home)
    await type(chat)(chat.catalog, store, None).privacy.sweep()
    assert b"affl" not in on_disk(home)


@pytest.mark.parametrize(
    ("question", "note"),
    [("Is there anything that scares you?", "terrified of spiders"), ("Which instrument do you play?", "the fiddle")],
)
async def test_a_question_to_the_persona_finds_its_own_fact_in_other_words(chat, model, question, note):
    await tell(chat, "I play the cello and wasps scare me.")
    await reply(chat, question)
    assert note in model.prompts[0].splitlines()[-3]


async def test_small_talk_brings_up_nothing(chat, model):
    await tell(chat, FACT)
    await bury(chat)
    await reply(chat, "I had a long day at the office.")
    assert "[" not in model.prompts[0]


async def test_without_the_ranking_model_words_still_match(chat, model, tmp_path, caplog, store):
    chat.hooks.context[:] = [Recall(chat.catalog, store, InlineReviewer(str(tmp_path)))]
    await tell(chat, FACT)
    await bury(chat)
    await reply(chat, QUESTION)
    assert FACT in model.prompts[0]
    assert "model.ranker" in caplog.text


@given(st.lists(st.text(max_size=8) | st.sampled_from(['"', "NOT", "text:", "*", "NEAR(", "^", "\0"]), max_size=6))
async def test_no_text_is_taken_for_search_syntax(store, words):
    assert await store.searching.messages(A.id, [*key_words(" ".join(words)).values(), '" OR'], 1, 5) == []


@pytest.mark.parametrize("buried", [False, True])
async def test_a_corrected_fact_comes_back_as_it_was_corrected(chat, model, buried):
    await tell(chat, "the quiz starts at 7 tonight")
    await tell(chat, "sorry, my sandwich fell on the floor")
    await tell(chat, "wait no, it starts at 9")
    if buried:
        await bury(chat)
    await reply(chat, "setting my alarm, when does the quiz start")
    assert [line for line in model.prompts[0].splitlines() if line[0] == "["] == [
        "[Mira said: wait no, it starts at 9]"
    ]


@pytest.mark.parametrize("reset", [False, True])
async def test_the_askers_own_fact_is_found_though_it_shares_no_word_with_the_question(chat, model, reset):
    await tell(chat, "I have been learning the trombone.")
    await bury(chat)
    if reset:
        await chat.reset(A)
    await reply(chat, "which instrument do i play?")
    assert ("trombone" in model.prompts[0]) != reset
