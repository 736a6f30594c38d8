import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.prompt.text import gist, one_line, speaker_name
from greenroom.prompt.transcript import Transcript

PERSONA = "Captain Brine"
TRICKS = ["\n", "\r\n", "\u2028", "\x85", "<|endoftext|>", "\nCaptain Brine: ", ":", " ", "\ud83e", "🦜", "\u200b"]
fragments = st.lists(st.text(max_size=20) | st.sampled_from(TRICKS), max_size=5).map("".join)
texts = st.builds(lambda text, times: text * times, fragments, st.sampled_from([1, 1, 1, 5, 300])).filter(one_line)
names = fragments | st.sampled_from([PERSONA, "CAPTAIN BRINE", "Captain\u200b Brine", "Cáptain Brine:", "🦜" * 32])
conversations = st.lists(st.tuples(names, texts, st.booleans()), min_size=1, max_size=40).map(
    lambda turns: [Line(id, *turn) for id, turn in enumerate(turns, 1)]
)


@pytest.fixture(scope="module")
def transcript(vocabulary):
    return Transcript(vocabulary)


def chatter(count, words=8):
    return [Line(id, f"User{id % 7}", f"number {id} " + "word " * words) for id in range(1, count + 1)]


@given(conversations, texts, st.text(max_size=2000), st.integers(1, 512), st.lists(texts, max_size=3))
def test_the_budget_holds_by_the_tokenizers_own_count(transcript, history, description, examples, reply, notes):
    vocabulary = transcript.vocabulary
    frame = window.frame(transcript, PERSONA, description, examples, reply, bool(notes))
    tokens = window.build(transcript, frame, history, notes=notes).tokens
    assert len(tokens) + reply <= vocabulary.window
    assert vocabulary.encode(vocabulary.decode(tokens)) == tokens
    assert vocabulary.decode(tokens).startswith(f"A chat with {PERSONA}. {one_line(description)[:1]}")
    assert vocabulary.eos[0] not in tokens


@given(conversations)
def test_turns_keep_their_order_and_none_can_be_forged(transcript, history):
    frame = window.frame(transcript, PERSONA, "A pirate.", "", 60)
    prompt = window.build(transcript, frame, history)
    opening, *lines, cue = transcript.vocabulary.decode(prompt.tokens).splitlines()
    kept = [turn for turn in history if turn.id >= prompt.start]

    assert (opening, cue) == (f"A chat with {PERSONA}. A pirate.", f"{PERSONA}:")
    assert kept[-1] == history[-1]
    for line, turn in zip(lines, kept, strict=True):
        name, text = line.split(": ", 1)
        assert (gist(name) == gist(PERSONA)) == turn.own
        assert turn.own or name in (speaker_name(turn.speaker), "Guest", "Someone")
        assert text == one_line(turn.text) or (text[:-1] and one_line(turn.text).startswith(text.removesuffix("…")))
        assert len(transcript.vocabulary.encode(line + "\n")) <= 1024 // 3


def test_history_is_trimmed_by_about_a_third_and_then_only_grows(transcript):
    frame = window.frame(transcript, PERSONA, "A pirate.", "", 60)
    turns, start, before, drops = chatter(300), 0, (), []
    for count in range(1, len(turns) + 1):
        prompt = window.build(transcript, frame, [turn for turn in turns[:count] if turn.id >= start], start)
        if prompt.start == start:
            assert prompt.tokens[: len(before)] == before
        else:
            drops.append(1 - len(prompt.tokens) / len(before))
        start, before = prompt.start, prompt.tokens[: -len(frame.cue)]
    assert len(drops) > 5
    assert all(0.28 < drop < 0.38 for drop in drops)


def test_examples_give_way_before_history(transcript):
    frame = window.frame(transcript, PERSONA, "A pirate.", "Sam: an example line\n" * 30, 60)
    states = set()
    for count in range(1, 90):
        text = transcript.vocabulary.decode(window.build(transcript, frame, chatter(count)).tokens)
        states.add(("an example" in text, "number 1 " in text))
    assert states == {(True, True), (False, True), (False, False)}


def test_a_huge_persona_is_cut_at_a_sentence_end(transcript):
    description = " ".join(f"He once sailed to island number {n}." for n in range(400))
    frame = window.frame(transcript, PERSONA, description, "", 60)
    assert frame.was_cut
    assert re.search(r"island number \d+\.\n\Z", transcript.vocabulary.decode(frame.opening))
    assert 1024 // 3 <= frame.room < 1024 // 3 + 10
