from dataclasses import replace
from itertools import groupby

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.engine.model_files import locate
from greenroom.prompt import window
from greenroom.prompt.layout import Line
from greenroom.prompt.loading import load_layout
from greenroom.training.attention import BLOCKED
from greenroom.training.examples import prepare, whose_lines
from greenroom.training.loss import SummedLoss
from greenroom.training.material import Material, Said
from greenroom.training.model import load_for_training
from greenroom.training.rows import UNLABELLED, Example, collate

GPT2, SMOL = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT, LONG = "Aye.", "Nay, and here is a much longer reply."


def examples_of(material, role):
    rows = prepare(material, role, {"Cap"}, 0)
    return [example for row in rows.train + rows.held_out for example in row]


def taught(role, tokens, labelled):
    spans = groupby(zip(tokens, labelled, strict=True), lambda pair: pair[1])
    return [role.layout.vocabulary.decode(int(token) for token, _ in span) for wanted, span in spans if wanted]


@pytest.mark.parametrize(
    ("name", "format", "form"),
    [(GPT2, "auto", " {}\n"), (GPT2, "turns", "{}<|endoftext|>"), (SMOL, "auto", " {}<|im_end|>")],
)
def test_the_loss_is_on_the_personas_words_and_their_end_but_never_on_padding(catalog, name, format, form):
    persona = catalog.roles["brine"].persona.model_copy(update={"examples": ""})
    role = replace(catalog.roles["brine"], persona=persona, layout=load_layout(name, None, format))
    material = Material([[Said("Sam", "Rum?"), Said("Cap", reply)] for reply in (SHORT, LONG)])
    examples = sorted(examples_of(material, role), key=lambda example: len(example.tokens))
    batch = collate([[example] for example in examples])
    prompt = window.build(role.layout, role.frame(), [Line(1, "Sam", "Rum?")]).tokens
    for tokens, labels, reply in zip(batch["input_ids"], batch["labels"], (SHORT, LONG), strict=True):
        assert taught(role, tokens, labels != UNLABELLED) == [form.format(reply)]
        assert tuple(tokens[: len(prompt)]) == prompt
        assert list(labels != UNLABELLED).index(True) == len(prompt)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from([1, 5, 90, 300])), min_size=1, max_size=25), st.booleans())
def test_each_of_the_personas_turns_is_taught_once_within_the_window(catalog, turns, templated):
    role = replace(catalog.roles["brine"], layout=load_layout(SMOL if templated else GPT2))
    said = [Said("Cap" if own else "Sam", f"n{at}" + " word" * words) for at, (own, words) in enumerate(turns)]
    others = [[Said("Cap", "One.")], [Said("Cap", "Two.")]]
    examples = examples_of(Material([said, *others]), role)
    spans = [text.removesuffix("<|im_end|>").strip() for e in examples for text in taught(role, e.tokens, e.labelled)]
    assert sorted(spans) == sorted(["One.", "Two.", *(turn.text for turn in said if turn.speaker == "Cap")])
    assert max(len(example.tokens) for example in examples) <= 1024


def test_prose_is_packed_in_blocks_and_what_is_held_out_is_not_trained_on(catalog, vocabulary):
    text = "\n\n".join(f"Paragraph {number % 300} says a thing." for number in range(600))
    rows = prepare(Material(documents=[text]), catalog.roles["brine"], set(), 0)
    train, held = (
        {*vocabulary.decode(int(t) for (e,) in part for t in e.tokens).split("\n")}
        for part in (rows.train, rows.held_out)
    )
    assert all(400 < len(example.tokens) <= 512 for (example,) in rows.train)
    assert 25 <= len(held) <= 35
    assert train & held <= {""}
    assert len((train | held) - {""}) == 301  # the last paragraph has the EOS


def test_packed_examples_do_not_see_each_other_and_the_loss_is_transformers_own(tiny):
    model = load_for_training(tiny, "tiny", full=False)
    examples = [Example.of(range(start, start + size), [(3, size)]) for start, size in ((5, 20), (900, 9))]
    expected = 0
    for example in examples:
        alone = {key: torch.from_numpy(value) for key, value in collate([[example]]).items()}
        expected += model(**alone).loss.item() * example.labelled.sum()
    packed = {key: torch.from_numpy(value) for key, value in collate([examples]).items()}
    assert SummedLoss(model)(packed).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [(None, {"Ada", "assistant"}), ("user", {"User"}), ("Bot", {"assistant"}), ("SAM", {"Sam", "assistant"})],
)
def test_whose_lines_are_learned(wanted, found):
    material = Material([[Said("Sam", "a"), Said("Ada", "b")], [Said("User", "c"), Said("assistant", "d")]])
    assert whose_lines(material, wanted, "Ada") == found


@pytest.mark.parametrize("name", [GPT2, SMOL])
def test_blocked_attention_gives_the_models_own_loss_on_a_packed_row(name):
    model = load_for_training(locate(name, weights=True), name, full=True)
    tokens = load_layout(name).vocabulary.encode("The tide came in, and the boats went out to sea. " * 14)
    row = [Example.of(tokens, [(0, len(tokens))]), Example.of(tokens[5:40], [(0, 35)])]
    batch = {key: torch.from_numpy(values) for key, values in collate([row]).items()}
    with torch.no_grad():
        expected = SummedLoss(model)(batch).item()
        model.set_attn_implementation(BLOCKED)
        assert SummedLoss(model)(batch).item() == pytest.approx(expected, rel=1e-3)
