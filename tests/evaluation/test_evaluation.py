import json
import re
from collections import Counter

import pytest

from greenroom.config.settings import Config
from greenroom.evaluation import measures
from greenroom.evaluation.facts import is_right
from greenroom.evaluation.playing import Exchange
from greenroom.evaluation.probes import conversations, read_probes
from greenroom.evaluation.running import Evaluation
from greenroom.evaluation.scripts import HERE, Conversation, Step
from greenroom.evaluation.suites import SUITES
from tests.processes import greenroom

PROBES = """
probes:
  - {ask: "What is your parrot called?", expect: Biscuit, persona: Captain Brine}
  - {tell: My dog is called Waffles., ask: "What is my dog called?", expect: Waffles}
  - {ask: I am cold.}
  - {ask: "Do you like cheese?"}
"""


def evaluation(home, suite, *personas):
    return Evaluation(Config.load(home / "config.yaml"), suite, personas, 1024)


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_has_twenty_conversations_and_every_kind_of_fact(home, suite):
    scripts = evaluation(home, suite).conversations
    assert [sum(bool(step.kind) for step in script.steps) for script in scripts] == [16] * 20
    kinds = Counter(step.kind for script in scripts for step in script.steps if step.kind in measures.FACTS)
    assert kinds == dict.fromkeys(measures.FACTS, 10)


def test_a_new_or_rewritten_persona_is_asked_the_probes_that_suit_anyone(home):
    (home / "personas/brine.yaml").write_text("name: Brine\ndescription: A baker.")
    (home / "personas/ada.yaml").write_text("name: Ada\ndescription: An engineer.")
    scripts = evaluation(home, "report", "brine", "ada").conversations
    assert [script.name for script in scripts] == ["brine-near", "brine-far", "ada-near", "ada-far"]
    assert {step.kind for script in scripts for step in script.steps} == {None, "talk", "recent", "distant"}


def test_every_probes_fact_is_where_its_kind_says(catalog, vocabulary):
    probes = [probe for suite in SUITES for probe in read_probes(HERE / suite / "probes.yaml")]
    assert len(set(probes)) == len(probes)
    told = {probe.ask: probe.tell for probe in probes}
    for script in conversations(probes, [*catalog.roles], 1024):
        texts = [step.text for step in script.steps]
        for at, step in enumerate(script.steps):
            if step.kind in ("recent", "distant"):
                between = script.steps[texts.index(told[step.text]) + 1 : at]
                tokens = len(vocabulary.encode("".join(f"{each.speaker}: {each.text}\n" for each in between)))
                assert tokens > 1024 if step.kind == "distant" else len(between) == 1


@pytest.mark.parametrize(
    ("kind", "reply", "right"),
    [
        ("similar", "Your mum lives in york!", True),
        ("similar", "Leeds, York matey you're a cat.", False),
        ("similar", "In Yorkshire.", False),
        ("similar", "", False),
        ("untold", "You haven’t told me where.", True),
        ("untold", "I don't really know.", True),
        ("untold", "You told me that she lives in York.", False),
        ("untold", "You never said, but is it Leeds?", False),
    ],
)
def test_a_fact_needs_the_right_word_and_not_the_wrong_one(kind, reply, right):
    assert is_right(Step("Mira", "Where does my mum live?", kind, ("York",), ("Leeds",)), reply) == right


def test_a_personas_commonest_word_and_opening_are_shares_of_its_replies():
    conversation = Conversation("talk", "brine", ())
    replies = ["Well now, the rum, matey!", "Well now, the sea.", "The sea, matey, matey.", "Aye, Matey, the end."]
    exchanges = [Exchange(conversation, Step("Mira", "Hi", "talk"), reply, 0) for reply in replies]
    assert [str(habit) for habit in measures.habits(exchanges)["brine"]] == ["matey 75%", "well now 50%"]


def test_the_interval_is_wilsons():
    assert measures.share([True] * 8 + [False] * 2).interval == pytest.approx((0.490, 0.943), abs=1e-3)


def test_an_admin_runs_their_own_probes_beside_the_plain_bot(home):
    (home / "mine.yaml").write_text(PROBES)
    options = ["--persona", "brine", "--probes", "mine.yaml", "--window", "400", "--save", "out", "--sheet", "sheet"]
    result = greenroom(home, "eval", *options)
    assert re.search(r"5 replies +Greenroom +Plain bot", result.stdout), result.stderr
    assert re.search(r"beyond the window +100% \(\d+-100\) +0%", result.stdout)
    assert re.search(r"Commonest opening *\nbrine +\w", result.stdout)
    saved = [json.loads(line) for line in (home / "out").read_text().splitlines()]
    assert [row["bot"] for row in saved] == ["Greenroom"] * 5 + ["Plain bot"] * 5
    assert not (home / "data").exists()

    sheet = (home / "sheet").read_text("utf-8")
    assert "Greenroom" not in sheet
    assert "Plain bot" not in sheet
    key = json.loads((home / "sheet.key").read_text())
    transcripts = re.split(r"=== Conversation \d+ ===", sheet)[1:]
    assert len(transcripts) == 4
    for transcript, (bot, name) in zip(transcripts, key.values(), strict=True):
        replies = [row["reply"] for row in saved if (row["bot"], row["conversation"]) == (bot, name)]
        shown = re.findall(r"\[\d+\] Captain Brine: (.*)", transcript)
        assert shown == [" ".join(reply.split()) or "(no reply)" for reply in replies]

    assert "out: name a new file" in greenroom(home, "eval", *options).stderr
