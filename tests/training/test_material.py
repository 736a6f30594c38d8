import json

import pytest

from greenroom.errors import UserError
from greenroom.training.material import read_material

TALK = [("Sam", "Café, or tea; which?"), ("Ada", "Tea: always."), ("Sam", "Why?"), ("Ada", "It's warm.")]
LINES = "".join(f"{name}: {text}\n" for name, text in TALK)
FORMS = {
    "plain.txt": LINES,
    "spaced.txt": LINES.replace("\n", "\n\n"),
    "bold.md": "# A chat\n\n" + "".join(f"**{name}:** {text}\n" for name, text in TALK),
    "timed.log": "".join(f"[12:0{n}] {name}: {text}\n" for n, (name, text) in enumerate(TALK)),
    "chat.jsonl": json.dumps({"messages": [{"role": name, "content": text} for name, text in TALK]}) + "\n\n",
    "share.json": json.dumps([{"conversations": [{"from": name, "value": text} for name, text in TALK]}], indent=1),
    "comma.csv": "Speaker,Text\n" + "".join(f'{name},"{text}"\n' for name, text in TALK),
    "titled.csv": "My script;;\n;;\nNo;Character;Line\n"
    + "".join(f'1;{name};"{text}"\n' for name, text in TALK)
    + ";;\n",
    "gaps.csv": "who,says,text\n" + "".join(f'{name},,"{text}"\n\n' for name, text in TALK),
    "tabs.tsv": "text\tname\n" + "".join(f"{text}\t{name}\n" for name, text in TALK),
}


def read(tmp_path, name, text, encoding="utf-8", newline="\n"):
    (tmp_path / name).write_text(text, encoding, newline=newline)
    return read_material([tmp_path / name])


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_conversation_however_it_is_saved(tmp_path, name):
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]:
        assert read(tmp_path, name, FORMS[name], encoding, newline).conversations == [TALK], encoding


@pytest.mark.parametrize(
    "text", ["Some prose.\nNote: more.\nAnd more.\n", "".join(f"Term {n}: a thing\n" for n in range(9))]
)
def test_prose_and_glossaries_are_plain_text(tmp_path, text):
    assert read(tmp_path, "notes.md", text).documents == [text]
    assert read(tmp_path, "notes.jsonl", json.dumps({"text": text})).documents == [text]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b"\n{"text": "c"}', r"a.jsonl:3: this row is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"messages": [{"role": "user"}]}', r"a.jsonl:2: turn 1 needs"),
        ("a.jsonl", '{"prompt": "a"}', r"a.jsonl:1: a row needs"),
        ("a.csv", 'speaker,text\nSam,"two\nlines"\nAda,one, too many\n', r"a.csv:4: there are more cells"),
        ("a.csv", 'speaker,text\nSam,hi\nAda,"open\nSam,x\n', r"a.csv:3: unexpected end"),
        ("a.csv", "speaker,text\n,hi\n", r"a.csv:2: the speaker is missing"),
        ("a.csv", "Sam,hi\nAda,ho\n", r"a.csv:1: no row names the columns"),
        ("a.txt", " \n", r"a.txt: the file is empty"),
    ],
)
def test_a_malformed_row_is_named(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, text)


async def test_the_bots_history_is_no_training_file(store):
    with pytest.raises(UserError, match="not a text file"):
        read_material([store.queue.path])
