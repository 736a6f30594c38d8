import json
import re

import pytest

from greenroom.evaluation import measures
from greenroom.evaluation.playing import Exchange
from greenroom.evaluation.probes import Step, conversations, read_probes, usable
from tests.processes import greenroom

PROBES = """
probes:
  - {ask: "What is your parrot called?", expect: Biscuit, persona: Captain Brine}
  - {tell: My dog is called Waffles., ask: "What is my dog called?", expect: Waffles}
  - {ask: I am cold.}
  - {ask: "Do you like cheese?"}
"""


def test_the_shipped_halves_share_nothing_and_every_fact_is_where_its_kind_says(catalog, vocabulary):
    tune, report = read_probes("tune"), read_probes("report")
    assert len({*tune, *report}) == len(tune) + len(report) >= 200
    assert not {(p.persona, p.expect) for p in tune if p.persona} & {(p.persona, p.expect) for p in report}
    assert usable(tune + report, catalog, [*catalog.roles.values()], shipped=True)[1] == 0
    told = {probe.ask: probe.tell for probe in tune + report}
    for script in conversations(tune + report, [*catalog.roles], 1024):
        texts = [step.text for step in script.steps]
        for at, step in enumerate(script.steps):
            if step.kind in ("recent", "distant"):
                between = script.steps[texts.index(told[step.text]) + 1 : at]
                tokens = len(vocabulary.encode("".join(f"{each.speaker}: {each.text}\n" for each in between)))
                assert tokens > 1024 if step.kind == "distant" else len(between) == 1


@pytest.mark.parametrize(
    ("reply", "counted"),
    [
        ("It's waffles!", {"has_fact"}),
        ("My dog is called Waffles", {"is_echo", "is_borrowed"}),
        ("I call him Waffles.", {"has_fact", "is_borrowed"}),
        ("Fair winds to all.", {"is_repeat"}),
        ("a b c, a b c, a b c", {"is_repeat"}),
        ("Hm. Omar: no", {"is_broken"}),
        ("", {"is_broken"}),
    ],
)
def test_what_counts(reply, counted):
    step = Step("Mira", "What is my dog called?", "recent", ("Waffles",))
    exchange = Exchange("brine", step, reply, False, 0, ("My dog is called Waffles.",), ("Fair winds to all!",))
    tests = ("has_fact", "is_echo", "is_borrowed", "is_repeat", "is_broken")
    assert {name for name in tests if getattr(measures, name)(exchange)} == counted


def test_the_interval_is_wilsons():
    assert measures.share([True] * 8 + [False] * 2).interval == pytest.approx((0.490, 0.943), abs=1e-3)


def test_an_admin_runs_their_own_probes_beside_the_plain_bot(home):
    (home / "mine.yaml").write_text(PROBES)
    result = greenroom(home, "eval", "--persona", "brine", "--probes", "mine.yaml", "--window", "400", "--save", "out")
    assert re.search(r"5 replies +Greenroom +Plain bot", result.stdout), result.stderr
    assert re.search(r"beyond the window +100% \(\d+-100\) +0.0%", result.stdout)
    assert re.search(r"Relevance in open talk +\d", result.stdout)
    saved = [json.loads(line) for line in (home / "out").read_text().splitlines()]
    assert [row["bot"] for row in saved] == ["Greenroom"] * 5 + ["Plain bot"] * 5
    assert not (home / "data").exists()
