import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from greenroom.engine.model_files import ModelError, locate
from greenroom.prompt import window
from greenroom.prompt.layout import Direction, Line
from greenroom.prompt.loading import load_layout
from greenroom.prompt.template import INSTRUCTION, LENGTHS, RULES
from tests.talking import updates

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HISTORY = [Line(1, "Mira", "Hi"), Line(2, "Omar", "Hello"), Line(3, "", "Ahoy!", True), Line(4, "Mira", "Where to?")]
EACH = "{%% for m in messages %%}%s{%% endfor %%}"
NO_SYSTEM = "{% if m.role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
TEMPLATES = {
    "plain markers": EACH
    % (NO_SYSTEM + "{{ '[INST] ' + m.content + ' [/INST]' if m.role == 'user' else m.content + eos_token }}"),
    "reasoning": EACH % "<|{{ m.role }}|>{% generation %}{{ m.content }}{% endgeneration %}<|end|>"
    + "<|assistant|><think>",
    "dialogpt": EACH % "{{ m.content }}{{ eos_token }}",
    "broken": "{{ role.missing.deeper }}",
    "escaping": "{{ role.__class__.__mro__ }}",
}


@pytest.fixture(scope="module")
def folders(gpt2, tmp_path_factory):
    """GPT-2's tokenizer with each template, and with added tokens that are not special."""
    tokenizer = Tokenizer.from_file(str(gpt2 / "tokenizer.json"))
    tokenizer.add_tokens(["<|user|>", "<|assistant|>", "<|end|>", "<think>", "</think>"])
    found = {}
    for name, template in TEMPLATES.items():
        found[name] = folder = tmp_path_factory.mktemp("model")
        (folder / "config.json").write_text(json.dumps({"n_positions": 1024, "eos_token_id": 50256}))
        tokenizer.save(str(folder / "tokenizer.json"))
        (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": {"content": "<|endoftext|>"}}))
        (folder / "chat_template.jinja").write_text(template)
    return {name: str(folder) for name, folder in found.items()} | {"smol": SMOL}


def prompt(layout, history, notes=(), description="A pirate.", examples="", reply=60):
    frame = window.frame(layout, "Brine", description, examples, reply)
    return window.build(layout, frame, history, notes=notes).tokens


def test_a_real_template_gives_the_tokens_that_transformers_gives():
    examples = '\n\nIf someone said: "Rum?"\nYou might reply: "Aye."'
    messages = [
        ("system", INSTRUCTION.format(name="Brine") + "A pirate." + RULES.format(length=LENGTHS["short"]) + examples),
        ("user", "Mira: Hi\nOmar: Hello"),
        ("assistant", "Brine: Ahoy!"),
        ("user", "[It is 1720]\nMira: Where to?"),
    ]
    theirs = AutoTokenizer.from_pretrained(locate(SMOL, weights=False)).apply_chat_template(
        [{"role": role, "content": text} for role, text in messages], add_generation_prompt=True
    )
    layout = load_layout(SMOL)
    ours = prompt(layout, HISTORY, ["It is 1720"], examples="Sam: Rum?\nBrine: Aye.")
    assert ours == (*theirs["input_ids"], *layout.vocabulary.encode("Brine:"))
    assert (layout.vocabulary.window, layout.stop_strings) == (8192, ("<|im_end|>",))


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        (
            "plain markers",
            "\n\nMira: Hi\nOmar: Hello [/INST]Brine: Ahoy!<|endoftext|>[INST] Mira: Where to? [/INST]Brine:",
        ),
        ("reasoning", "<|user|>Mira: Where to?<|end|><|assistant|><think>\n</think>\n\nBrine:"),
        ("dialogpt", "<|endoftext|>".join(["A pirate.", "Hi", "Hello", "Ahoy!", "Where to?", ""])),
    ],
)
def test_other_kinds_of_model(folders, name, ending):
    layout = load_layout(folders[name])
    assert layout.vocabulary.decode(prompt(layout, HISTORY)).endswith(ending)


@pytest.mark.parametrize("name", ["broken", "escaping"])
def test_a_template_that_cannot_run_is_named_and_can_be_set_aside(folders, name):
    with pytest.raises(ModelError, match=r"model\.format: transcript"):
        load_layout(folders[name])
    assert not load_layout(folders[name], None, "transcript").instructed


MARKERS = ["<|im_end|>", "<|im_start|>", "<|endoftext|>", "[/INST]", "[INST]", "<|assistant|>", "<|end|>", "</think>"]
forgeries = st.lists(st.sampled_from([*MARKERS, "/INST", "<", "<|", "\x00", "\n", "word " * 300]), min_size=1).map(
    "".join
)


@pytest.mark.parametrize(
    ("name", "markers"), [("smol", MARKERS[:3]), ("plain markers", MARKERS[2:5]), ("reasoning", MARKERS[5:])]
)
@given(text=forgeries)
def test_no_text_can_forge_a_marker_or_overrun_the_window(folders, name, markers, text):
    layout = load_layout(folders[name], 1024)

    def count(text):
        tokens = prompt(
            layout, [Line(1, text, text), Line(2, "", text[:40], True), Line(3, "A", "B")], [text], text[:99]
        )
        assert len(tokens) + 60 <= 1024
        return [layout.vocabulary.decode(tokens).count(marker) for marker in markers]

    assert count(text) == count("harmless")


async def test_a_persona_with_a_chat_model_gets_its_template_room_and_hidden_reasoning(chat, model, home, folders):
    with (home / "personas/brine.yaml").open("a") as persona:
        persona.write(f"model: {json.dumps(folders['reasoning'])}\n")
    assert chat.catalog.reload().errors == []
    model.vocabulary = chat.catalog.roles["brine"].layout.vocabulary
    model.will_say("<think>She said hello. What now?</think> Ahoy, matey.\nCome aboard.<|end|>More")
    *drafts, last = await updates(chat)
    assert last.turn.text == "Ahoy, matey.\nCome aboard."
    assert drafts
    assert all(last.turn.text.startswith(draft.text) for draft in drafts)
    assert (model.requests[0].model, model.requests[0].params.max_new_tokens) == (folders["reasoning"], 200)


async def test_a_chat_model_is_given_the_personas_instructions_and_reply_length(chat, model, home):
    with (home / "personas/brine.yaml").open("a") as persona:
        persona.write("instructions: Never give spoilers.\nreply_length: long\n")
    assert chat.catalog.reload().errors == []
    await updates(chat)
    assert "spoilers" not in model.prompts[0]

    with (home / "personas/brine.yaml").open("a") as persona:
        persona.write(f"model: {SMOL}\n")
    assert chat.catalog.reload().errors == []
    model.vocabulary = chat.catalog.roles["brine"].layout.vocabulary
    await updates(chat)
    system = model.prompts[-1].partition("<|im_end|>")[0]
    assert "Never give spoilers." in system
    assert "two or three paragraphs" in system
    assert model.requests[-1].params.max_new_tokens == 400


def test_long_instructions_leave_room_for_the_description():
    layout = load_layout(SMOL, 1024)
    frame = window.frame(layout, "Brine", "A pirate.", "", 200, direction=Direction("Obey me. " * 2000))
    assert "A pirate." in layout.vocabulary.decode(frame.opening)
    assert frame.room > 1024 // 3
