import pytest

from greenroom.memory.lore import lore_notes
from greenroom.safety.links import made_up_link
from greenroom.writing.scene import Draft
from tests.talking import A, reply, updates

LORE = """
lore_depth: 3
lore:
  - {keys: [kraken, sea monster], text: The kraken owes Brine money.}
  - {keys: map, also: [treasure], text: The map is a fake.}
  - {keys: Rose, match_case: true, text: Rose is his sister.}
  - {keys: 宝, text: The hoard is in Nagasaki.}
  - {always: true, text: It is 1720.}
"""


@pytest.fixture(autouse=True)
def hooks(chat, home):
    with (home / "personas/brine.yaml").open("a", encoding="utf-8") as persona:
        persona.write(LORE)
    assert chat.catalog.reload().errors == []
    chat.hooks.context.append(lore_notes)
    chat.hooks.veto.append(made_up_link)


def notes(prompt):
    return [line[1:-1] for line in prompt.splitlines() if line.startswith("[")]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Seen any KRAKEN?", ["The kraken owes Brine money."]),
        ("a mapmaker's treasure, a rose, and a map-less krakenoid", ["The map is a fake."]),
        ("just a map", []),
        ("Who is Rose?", ["Rose is his sister."]),
        ("宝はどこ", ["The hoard is in Nagasaki."]),
    ],
)
async def test_lore_enters_the_prompt_when_its_keywords_come_up(chat, model, said, expected):
    await reply(chat, said)
    assert notes(model.prompts[0]) == [*expected, "It is 1720."]


async def test_lore_fades_after_its_depth_and_inspect_rebuilds_it(chat, model):
    for text in ("the sea monster", "and Rose", "and then"):
        await reply(chat, text)
    assert notes(model.prompts[1])[:2] == ["Rose is his sister.", "The kraken owes Brine money."]
    assert "kraken" not in model.prompts[2]
    inspection = await chat.inspect(A.id)
    assert (inspection.prompt, inspection.changed) == (model.prompts[2], False)


@pytest.mark.parametrize(
    "link", ["https://example.com/loot", "discord.gg/abc", "WWW.example.com", "[here](http://a.b)"]
)
async def test_a_made_up_link_is_never_shown(chat, model, link):
    model.will_say(f" Aye. See {link} now. Go on", " No charts today.")
    seen = await updates(chat, "where?")
    assert seen[-1].turn.text == "No charts today."
    assert [update.text for update in seen if isinstance(update, Draft)] == ["Aye."]


async def test_a_link_that_someone_gave_may_be_repeated(chat, model):
    model.will_say(" Aye, https://example.com/map.")
    assert await reply(chat, "is it at https://example.com/map?") == "Aye, https://example.com/map."
