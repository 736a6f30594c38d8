from hypothesis import given
from hypothesis import strategies as st

from greenroom.frontends.discord.splitting import split


@given(st.lists(st.sampled_from(["word ", "end. ", "\n", "\n\n", "🦜" * 40, "x" * 130]), max_size=60).map("".join))
def test_parts_fit_and_nothing_is_lost(text):
    parts = split(text, 100)
    assert all(part.strip() and len(part) <= 100 for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@given(st.lists(st.sampled_from(["some prose. ", "\n```py\n" + "a = 1\n" * 30 + "```\n", "x" * 70]), max_size=12))
def test_every_part_closes_its_code_blocks(pieces):
    assert all(len(part) <= 100 and part.count("```") % 2 == 0 for part in split("".join(pieces), 100))


def test_a_sentence_end_is_preferred_to_a_space():
    assert split("One two three four five six. Seven eight nine ten", 40) == [
        "One two three four five six.",
        "Seven eight nine ten",
    ]
