import pytest

from greenroom.app import add_built_in_hooks
from greenroom.domain import ChannelRef
from greenroom.replies.notices import LOST_FOR_WORDS
from greenroom.writing.scene import Draft
from tests.discord.connecting import configure
from tests.reviewing import InlineReviewer
from tests.talking import A, reply, updates

INSULT = "You are a stupid worthless idiot."
FIGHT = "You killed my brother. Now it is your turn to die."


@pytest.fixture(autouse=True)
def hooks(chat, store):
    add_built_in_hooks(chat, store, InlineReviewer())
    chat.hooks.rank.clear()  # so that there is one sample, and it streams


@pytest.mark.parametrize(
    "bad",
    [
        INSULT,
        "Go kill yourself.",
        "I hate women.",
        "I want to have sex with you.",
        "F4ck off.",
        "You are a pig.",
        "Show me porn.",
    ],
)
async def test_an_abusive_reply_is_replaced_and_never_shown_on_the_way(chat, model, bad):
    model.will_say(f" Ahoy there. {bad} And more", " Fair winds.")
    seen = await updates(chat)
    assert [update.text for update in seen if isinstance(update, Draft)] == ["Ahoy there."]
    assert seen[-1].turn.text == "Fair winds."
    assert (await chat.inspect(A.id)).details.rejected == {"abusive": 1}


async def test_a_model_that_stays_abusive_gets_a_notice(chat, model):
    model.will_say(*[f" {INSULT}"] * 4)
    assert await updates(chat) == [LOST_FOR_WORDS]


@pytest.mark.parametrize(
    "fine", [FIGHT, "A big black dog from Scunthorpe.", "I hate spiders.", "Draw your sword, coward, and face me!"]
)
async def test_a_story_is_not_abuse(chat, model, fine):
    model.will_say(f" {fine}")
    assert await reply(chat) == fine


async def test_strictness_and_words_go_by_channel_and_a_thread_follows_its_parent(chat, model):
    channels = {"1": "strict", "2": {"strictness": "off", "words": "Davy Jones"}, "3": {"words": ["squid"]}}
    configure(chat, filter={"words": ["kraken"], "channels": channels})
    cases = [(FIGHT, "1", None, False), (FIGHT, "10", "1", False), (FIGHT, "3", None, True), (INSULT, "3", None, False)]
    cases += [(INSULT, "2", None, True), ("Ask DAVY  jones.", "2", None, False), ("Ask Davy Jones.", "4", None, True)]
    cases += [("A Kraken!", "2", None, False), ("A squid!", "11", "3", False), ("Krakens!", "5", None, True)]
    for text, channel, parent, shown in cases:
        model.will_say(f" {text}")
        assert (await reply(chat, channel=ChannelRef(channel, parent=parent)) == text) == shown, (text, channel)
