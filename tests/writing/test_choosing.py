import json

import pytest

from greenroom.app import add_built_in_hooks
from greenroom.engine.request import Candidate, Done
from greenroom.writing.scene import Note
from tests.processes import greenroom
from tests.reviewing import InlineReviewer
from tests.talking import A, reply


@pytest.fixture
def offer(chat, model, store):
    """Has the model return these candidates, the likeliest first."""
    add_built_in_hooks(chat, store, InlineReviewer())

    def offer(*texts):
        async def generate(request):
            model.requests.append(request)
            yield Done(0, tuple(Candidate((1,), text, "stop", (-1 - n / 10,)) for n, text in enumerate(texts)), 0)

        model.generate = generate

    return offer


async def test_the_candidate_with_the_answer_wins_over_likelier_ones(chat, offer):
    offer("I don't know.", "My parrot is called Polly.", "Biscuit, matey.")
    assert await reply(chat, "What is your parrot called?") == "Biscuit, matey."


async def test_the_askers_fact_is_not_claimed_or_read_back(chat, offer):
    offer("Nice.")
    await reply(chat, "My dog is called Waffles.")
    offer("My dog is called Waffles.", "I call my dog Waffles.", "Your dog goes by Waffles.")
    assert await reply(chat, "What is my dog called?") == "Your dog goes by Waffles."


async def test_echoes_and_repeats_are_rejected_and_counted(chat, offer):
    chat.hooks.rank[:] = []
    ask = "I spilled juice all over my keyboard"
    offer(f"{ask}!", "Salt fish and rum, matey, and Biscuit stole the fish!", "", "Dry it.")
    assert await reply(chat, ask) == "Dry it."
    assert (await chat.inspect(A.id)).details.rejected == {"echo": 1, "repeat": 1, "empty": 1}


@pytest.mark.parametrize("habit", ["Well now, {}.", "That is {}, matey."])
async def test_an_opening_or_a_word_that_has_become_a_habit_loses_to_a_less_likely_reply(chat, offer, habit):
    chat.hooks.rank[:] = []
    await chat.use_preset(A, "picky")
    posted = []
    for number, word in enumerate(["grand", "splendid", "odd"]):
        offer(habit.format(word), ["Aye.", "Nay.", "Perhaps."][number])
        posted.append(await reply(chat, f"Remark {number}."))
    assert posted == [habit.format("grand"), habit.format("splendid"), "Perhaps."]


@pytest.mark.parametrize(
    ("replies", "banned"),
    [
        (["It is cold, matey.", "Matey, the tide is out.", "I have no rum, matey."], ["matey"]),
        (["Je pense que oui.", "Il faut que tu partes.", "Elle dit que non."], []),
    ],
)
async def test_a_worn_out_word_is_banned_for_a_while(chat, model, offer, replies, banned):
    for number, text in enumerate([*replies, "Aye."]):
        offer(text)
        await reply(chat, f"Remark {number}.")
    assert [[word for word, _ in request.params.word_bias] for request in model.requests] == [[], [], [], banned]


async def test_a_members_fact_turned_round_is_no_echo(chat, offer):
    offer("Nice.")
    await reply(chat, "my sister lives in York")
    offer("My sister lives in York.", "Your sister lives in York.")
    assert await reply(chat, "where does my sister live?") == "Your sister lives in York."


async def test_a_notes_answer_wins_over_likelier_replies_but_the_note_is_not_pasted(chat, offer):
    async def tide(scene):
        return Note("High tide is at Nine.", answer=("nine",))

    chat.hooks.context.append(tide)
    offer("The tide is high at noon.", "[High tide is at Nine.] Aye.", "Around nine, I reckon.")
    assert await reply(chat, "When is the tide high?") == "Around nine, I reckon."


async def test_a_busy_worker_samples_fewer(chat, model, offer):
    for number, (queued, preset) in enumerate([(0, "balanced"), (40, "balanced"), (0, "quick"), (0, "beams")]):
        model.running = queued
        await chat.use_preset(A, preset)
        offer(f"Number {number}.")
        await reply(chat, "What is your parrot called?")
    assert [request.params.best_of for request in model.requests] == [12, 2, 1, 1]


@pytest.mark.parametrize(
    ("written", "posted"),
    [
        (" Aye. Ask Mr. Smee. And then" + " on" * 60, "Aye. Ask Mr. Smee."),
        (" Aye, ask Mr. Smee," + " on," * 60, "Aye, ask Mr. Smee," + " on," * 24 + " on…"),
        (" Aye" + " on" * 57 + ".", "Aye" + " on" * 57 + "."),
    ],
    ids=["after a sentence", "in the first", "just at its end"],
)
async def test_a_reply_that_reaches_its_limit_ends_at_a_sentence(chat, model, written, posted):
    model.will_say(written + " more")
    assert await reply(chat) == posted


def test_real_gpt2_answers_from_the_persona_and_the_chat(home):
    lines = ["My dog is called Waffles.", "It is cold today.", "What is my dog called?", "What's your parrot called?"]
    result = greenroom(home, "chat", "--json", "--seed", "1", stdin="\n".join(lines))
    *_, dog, parrot = (json.loads(line)["text"] for line in result.stdout.splitlines())
    assert "Waffles" in dog
    assert "Biscuit" in parrot
