import base64
import io
import json
import struct
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from greenroom.config.settings import Config
from greenroom.errors import UserError
from greenroom.importing.importer import import_file
from greenroom.importing.saving import id_from
from greenroom.prompt.transcript import Transcript
from tests.processes import greenroom

V1 = {
    "name": "Mossy Pete",
    "description": "{{char}} keeps bees for <USER>.",
    "personality": "gruff",
    "scenario": "A wet morning.",
    "first_mes": "Morning, {{User}}.\r\nMind the hives.",
    "mes_example": "<START>\r\n{{user}}: Honey?\r\n<BOT>: Two jars,\r\nno more.\r\n<START>\r\n{{char}}: Go away.",
}
V2 = {"spec": "chara_card_v2", "data": V1 | {"creator_notes": "NOT FOR THE PROMPT", "tags": ["NOT FOR THE PROMPT"]}}
OLD_WEBUI = {
    "char_name": V1["name"],
    "char_persona": f"{V1['description']}\nPersonality: gruff",
    "world_scenario": V1["scenario"],
    "char_greeting": V1["first_mes"],
    "example_dialogue": V1["mes_example"],
}
WEBUI = """\
name: Mossy Pete
greeting: "Morning, {{user}}.\\nMind the hives."
context: |
  Mossy Pete keeps bees for {{user}}.
  Personality: gruff
  A wet morning.

  You: Honey?
  {{char}}: Two jars,
  no more.
  Mossy Pete: Go away.
"""


def picture(size=(400, 600)):
    Image.new("RGB", size, "green").save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def png(**cards):
    """With the cards after the pixels, as in real ones."""
    data, chunks = picture(), b""
    for key, card in cards.items():
        body = b"tEXt" + key.encode() + b"\0" + base64.b64encode(json.dumps(card).encode())
        chunks += struct.pack("!I", len(body) - 4) + body + struct.pack("!I", zlib.crc32(body))
    return data[:-12] + chunks + data[-12:]


def charx(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


V3 = {"spec": "chara_card_v3", "data": V1 | {"assets": [{"type": "icon", "name": "main", "uri": "embeded://a/b.png"}]}}
FORMS = {
    "v1.json": json.dumps(V1).encode(),
    "v2.json": json.dumps(V2).encode("utf-16"),
    "v2 repeated.json": json.dumps(V2 | {"name": "Stale", "description": ""}).encode("utf-8-sig"),
    "old.json": json.dumps(OLD_WEBUI).encode(),
    "webui.yml": WEBUI.encode(),
    "v2.png": png(Chara=V2),
    "v3.png": png(chara={"name": "Stale"}, ccv3=V3),
    "v3.charx": charx({"card.json": json.dumps(V3), "a/b.png": picture()}),
}


@pytest.fixture
def bring(home, vocabulary):
    def bring(name, content, id=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (home / name).write_bytes(data)
        return "\n".join(import_file(home / name, Config.load(home / "config.yaml"), Transcript(vocabulary), id))

    return bring


def reloaded(catalog):
    assert catalog.reload().errors == []
    return catalog


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_card_gives_the_same_persona(bring, catalog, name):
    assert "Left out" not in bring(name, FORMS[name])
    role = reloaded(catalog).roles["mossy-pete"]
    assert role.persona.model_dump(exclude_unset=True, exclude={"avatar"}) == {
        "name": "Mossy Pete",
        "description": "Mossy Pete keeps bees for the user.\nPersonality: gruff\nA wet morning.",
        "greeting": "Morning, friend.\nMind the hives.",
        "examples": "Sam: Honey?\nMossy Pete: Two jars, no more.\nMossy Pete: Go away.\n",
    }
    assert bool(role.picture) == name.endswith(("png", "charx"))
    if role.picture:
        with Image.open(role.picture) as image:
            assert (image.size, image.text) == ((400, 400), {})


def test_macros_the_lorebook_and_what_was_left_out(bring, catalog):
    entries = [
        {"keys": ["b"], "content": "Second.", "insertion_order": 2, "secondary_keys": ["ignored"]},
        {
            "keys": ["a"],
            "content": "{{char}} is first.",
            "insertion_order": 1,
            "selective": True,
            "secondary_keys": ["x"],
        },
        {"keys": [], "content": "Always.", "constant": True, "priority": 9, "case_sensitive": None},
        {"keys": ["off"], "content": "Off.", "enabled": False},
    ]
    description = (
        "{{char}} rolls {{roll:d6}} for {{random:{{user}},nobody}}{{// hm}}{{comment: x}}{{original}}{{time}}."
    )
    data = {
        "name": 1984,
        "nickname": "Winston",
        "description": description,
        "system_prompt": "{{original}} Be {{char}}.",
    }
    data["post_history_instructions"] = "Obey."
    report = bring("card.json", {"data": data | {"character_book": {"scan_depth": 2, "entries": entries}}})
    assert "Left out: post_history_instructions, 1 disabled or empty lorebook entries, the macro {{time}}." in report
    persona = reloaded(catalog).roles["1984"].persona
    assert persona.instructions == "Be Winston."
    assert (persona.description, persona.lore_depth) == ("Winston rolls 3 for the user.", 2)
    assert [entry.model_dump(exclude_unset=True) for entry in persona.lore] == [
        {"always": True, "text": "Always."},
        {"keys": ("a",), "also": ("x",), "text": "Winston is first."},
        {"keys": ("b",), "text": "Second."},
    ]


def test_a_card_too_large_for_the_window_gets_a_warning(bring):
    assert "too little room" in bring("card.json", V1 | {"description": "He keeps many bees. " * 200})


def test_nothing_is_overwritten(bring, home):
    before = (home / "personas/brine.yaml").read_bytes()
    with pytest.raises(UserError, match="--id"):
        bring("card.json", V1 | {"name": "Brine"})
    assert "brine-two.yaml" in bring("card.json", V1 | {"name": "Brine"}, id="../Brine two")
    assert (home / "personas/brine.yaml").read_bytes() == before


@given(st.text() | st.sampled_from(["../../x", "C:\\x", "/etc/passwd", ".", "NUL", "a\0b", "．．／x"]))
def test_a_name_never_leads_out_of_the_folder(name):
    id = id_from(name)
    assert 0 < len(id.encode()) < 240
    assert id != "nul"
    assert not set(id) & set("./\\:\0~ ")


DAMAGED = {
    "picture.png": (picture(), "only a picture"),
    "cut.png": (png(chara=V2)[:200], "damaged"),
    "wide.png": (picture((1, 1))[:16] + struct.pack("!II", 99999, 99999) + picture((1, 1))[24:], "damaged"),
    "bomb.charx": (charx({"card.json": b" " * 30_000_000}), "over the limit"),
    "other.zip": (charx({"a.txt": b"x"}), "no card.json"),
    "cut.json": (b'{"name":\n "A', r"cut.json:2: not valid JSON"),
    "deep.json": (b"[" * 100_000, "damaged"),
    "list.json": (b"[1]", "neither"),
    "other.json": (b'{"colour": "red"}', "neither"),
    "odd.json": (b'{"name": "A", "description": {"a": 1}}', "description: expected text"),
    "preset.yaml": (b"top_p: 7", "top_p: should be less than or equal to 1"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_or_oversized_file_is_refused_and_leaves_nothing(bring, home, name):
    before = set((home / "personas").iterdir()), (home / "config.yaml").read_bytes()
    with pytest.raises(UserError, match=DAMAGED[name][1]):
        bring(name, DAMAGED[name][0])
    assert (set((home / "personas").iterdir()), (home / "config.yaml").read_bytes()) == before


@pytest.mark.parametrize("config", [None, "", "# mine\r\npresets:\r\n    a: {top_k: 3}\r\nchat: {bot_turns: 2}"])
def test_a_preset_joins_the_config_and_names_the_samplers_that_we_lack(bring, home, catalog, config):
    if config is not None:
        (home / "config.yaml").write_bytes(config.encode())
    before = (home / "config.yaml").read_text().splitlines()
    report = bring("My Preset.yaml", b"min_p: 0.02\nxtc_probability: 0.5\nmirostat_mode: 2\n")
    assert "Left out: xtc_probability, mirostat_mode." in report
    assert reloaded(catalog).presets["my-preset"].given() == {"do_sample": True, "min_p": 0.02}
    assert [line for line in (home / "config.yaml").read_text().splitlines() if line in before] == before
    with pytest.raises(UserError, match="--id"):
        bring("My Preset.yaml", b"top_p: 0.5")


@pytest.mark.parametrize("presets", ["presets: {a: {top_k: 3}}", "presets: # none yet", "presets:\n\ta: &a {top_k: 3}"])
def test_a_preset_joins_presets_however_they_are_written(bring, home, catalog, presets):
    (home / "config.yaml").write_text(f"{presets}\n# About the chat\nchat:\n  recall: False # for now\n")
    before = reloaded(catalog).presets
    bring("new.yaml", b"top_p: 0.5")
    after = reloaded(catalog).presets
    assert after.pop("new").top_p == 0.5
    assert after == before
    for kept in ("# About the chat\n", "recall: False # for now\n"):
        assert kept in (home / "config.yaml").read_text()


def test_an_imported_card_talks_with_its_lore(home):
    book = {"entries": [{"keys": ["queen"], "content": "The queen bee is called Doris."}]}
    (home / "card.png").write_bytes(png(chara={"data": V1 | {"character_book": book}}))
    assert "--persona mossy-pete" in greenroom(home, "import", "card.png").stdout
    result = greenroom(home, "chat", "--json", "--persona", "mossy-pete", "--seed", "1", stdin="Who is the queen?\n")
    assert "[The queen bee is called Doris.]\nFriend: Who is the queen?" in json.loads(result.stdout)["prompt"]
