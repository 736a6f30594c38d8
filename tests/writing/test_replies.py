import pytest

from greenroom.replies.notices import BROKEN, LOST_FOR_WORDS, TOO_BUSY
from greenroom.worker.interface import Busy, WorkerError
from greenroom.writing.scene import Draft
from tests.talking import A, reply, updates


def drafts(seen):
    return [update.text for update in seen if isinstance(update, Draft)]


@pytest.mark.parametrize("multiline", [False, True])
@pytest.mark.parametrize(
    "written",
    [
        " Tea, please.\nMira: me too, and more",
        " Tea, please.\n\nTotal Stranger: me too, and more",
        " Tea, please.\nCaptain Brine: and cake",
        " Tea, please. Mira: me too, and more",
        " Tea, please. Captain Brine: and cake",
        " Captain Brine: Tea, please.",
        " Tea, please.<|endoftext|> and more words",
        " Tea, please. <|im_end|> and more words",
        " Tea, please.</s> and more words",
        " <|im_start|>Tea, please.",
        " <think>they want a drink. I know it.</think> Tea, please.",
        " Tea, please. <think>was that rude? Perhaps so",
        " Tea, \x1b\x07please.\ufffd",
    ],
)
async def test_only_the_personas_own_words_are_shown_and_stored(chat, model, home, written, multiline):
    with (home / "personas/brine.yaml").open("a") as persona:
        persona.write(f"multiline: {multiline}\n")
    chat.catalog.reload()
    model.will_say(written)
    seen = await updates(chat)
    assert seen[-1].turn.text == "Tea, please."
    assert drafts(seen)
    assert all("Tea, please.".startswith(draft) for draft in drafts(seen))
    await reply(chat, "more?")
    assert "\nCaptain Brine: Tea, please.\nMira: more?" in model.prompts[-1]


async def test_the_start_of_a_stop_string_is_held_back(chat, model, home):
    with (home / "personas/brine.yaml").open("a") as persona:
        persona.write("decoding: {stop_strings: ' the very end'}\n")
    chat.catalog.reload()
    model.will_say(" This is the very end of it")
    seen = await updates(chat)
    assert drafts(seen)[-1] == seen[-1].turn.text == "This is"


async def test_a_character_split_across_tokens_arrives_whole(chat, model, vocabulary):
    assert len(vocabulary.encode("🦜")) > 1
    model.will_say(" Look 🦜 a parrot 鸚鵡 there")
    seen = await updates(chat)
    assert drafts(seen) == ["Look", "Look 🦜", "Look 🦜 a", "Look 🦜 a parrot", "Look 🦜 a parrot 鸚鵡"]


async def test_an_empty_reply_is_tried_again(chat, model):
    model.will_say("", " \n", " Third time lucky.")
    assert await reply(chat) == "Third time lucky."
    assert len({request.seed for request in model.requests}) == 3


async def test_after_a_few_empty_tries_there_is_a_notice_and_no_blank_turn(chat, model):
    model.will_say(*[""] * 4)
    assert await updates(chat, "one") == [LOST_FOR_WORDS]
    await reply(chat, "two")
    assert model.prompts[-1].endswith("\nMira: one\nMira: two\nCaptain Brine:")


async def test_a_repeat_is_replaced_even_under_greedy_search(chat, model, store):
    await chat.use_preset(A, "greedy")
    for _ in range(3):
        await store.replies.add_greeting(
            A, persona="brine", speaker="Captain Brine", text="nice one", asker="Mira", after=None
        )
    model.will_say(" Nice one!", " Well done, matey.")
    seen = await updates(chat)
    assert seen[-1].turn.text == "Well done, matey."
    assert all(draft.startswith("Well") for draft in drafts(seen))
    assert [request.params.do_sample for request in model.requests] == [False, True]


async def test_beams_give_only_the_final_reply(chat, model):
    await chat.use_preset(A, "picky")
    model.will_say(" One two three four.")
    (only,) = await updates(chat)
    assert only.turn.text == "One two three four."


@pytest.mark.parametrize(("error", "notice"), [(Busy(), TOO_BUSY), (WorkerError("died"), BROKEN)])
async def test_a_failed_reply_is_a_notice_and_the_message_is_kept(chat, model, error, notice):
    model.will_say(error)
    assert await updates(chat, "remember me") == [notice]
    await reply(chat)
    assert "remember me" in model.prompts[-1]


async def test_a_vetoed_sentence_is_never_shown(chat, model):
    async def no_kraken(scene, text):
        return "kraken" in text

    chat.hooks.veto.append(no_kraken)
    model.will_say(" Hello there. Release the kraken now. Ha ha ha", " Calm seas. Fair winds")
    seen = await updates(chat)
    assert drafts(seen) == ["Hello there.", "Calm seas."]
    assert seen[-1].turn.text == "Calm seas. Fair winds"
    assert model.running == 0


async def test_a_veto_that_fails_withholds_the_reply(chat):
    async def broken(scene, text):
        raise RuntimeError

    chat.hooks.veto.append(broken)
    assert await updates(chat) == [LOST_FOR_WORDS]


async def test_context_goes_before_the_newest_message_and_a_failing_hook_is_skipped(chat, model):
    async def broken(scene):
        raise RuntimeError

    async def weather(scene):
        return [f"{scene.history[-1].speaker} is standing in the rain."]

    chat.hooks.context += [broken, weather]
    await reply(chat)
    assert model.prompts[0].endswith("\n[Mira is standing in the rain.]\nMira: hello\nCaptain Brine:")
