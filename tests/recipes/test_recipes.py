import json
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from greenroom.evaluation.suites import Suite
from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.prompt.loading import load_layout
from greenroom.prompt.words import runs
from greenroom.writing.ranking import WEIGHTS_FILE
from recipes import ranker
from recipes.adapters import as_example
from recipes.corpus import FOLDER, Conversation, Message, Reply, read_corpus
from recipes.episodes import EVEN_MIX, generate
from recipes.samples import JUDGED, read_lines
from tests.reviewing import InlineReviewer


def test_the_corpus_is_large_and_shares_no_long_message_with_the_reporting_suite(catalog, vocabulary):
    assert sum(len(vocabulary.encode(path.read_text("utf-8"))) for path in FOLDER.glob("*.txt")) > 600_000
    corpus = read_corpus("*.txt")
    suite = Suite("report")
    for id, persona in suite.guests().items():
        catalog.define(id, persona)
    roles = [*catalog.roles.values()]
    assert not {role.persona.name for role in roles} & {conversation.name for conversation in corpus}

    taught = {run for conversation in corpus for line in conversation.lines for run in runs(line.text, 8)}
    steps = [step for script in suite.conversations(roles, 1024) for step in script.steps if not step.filler]
    assert [step.text for step in steps if taught.intersection(runs(step.text, 8))] == []


def test_an_example_is_the_bots_own_prompt_and_only_learnt_replies_are_labelled(vocabulary):
    layout = load_layout("openai-community/gpt2")
    lines = [
        Message("Mira", "Hi"),
        Reply("Arr.", learnt=False),
        Message("Omar", "Rum?", ("It is 1720.",)),
        Reply("Aye."),
    ]
    example = as_example(Conversation("Brine", "A pirate.", lines), layout)
    history = [Line(1, "Mira", "Hi"), Line(2, "Brine", "Arr.", own=True), Line(3, "Omar", "Rum?")]
    prompt = window.build(layout, window.frame(layout, "Brine", "A pirate.", "", 60), history, notes=["It is 1720."])
    assert tuple(example.tokens[~example.labelled]) == prompt.tokens
    assert vocabulary.decode(example.tokens[example.labelled]) == " Aye.\n"


@given(st.integers())
def test_generated_episodes_are_filled_in_and_each_reply_answers_a_message(seed):
    lines = generate(Conversation("Brine", "A pirate.", []), EVEN_MIX, Random(seed)).lines
    assert not any("{" in line.text for line in lines)
    assert all(isinstance(lines[at - 1], Message) for at, line in enumerate(lines) if isinstance(line, Reply))


async def test_the_shipped_weights_are_for_todays_features():
    record = read_lines(min(JUDGED.glob("*.jsonl")))[0]
    question = await ranker.as_question("any", record, InlineReviewer())
    assert list(json.loads(WEIGHTS_FILE.read_bytes())) == question.names
