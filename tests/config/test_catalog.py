import asyncio
import re

import pytest

from greenroom import packaged
from greenroom.config.persona import Persona
from greenroom.config.settings import Config, Settings
from greenroom.errors import UserError
from greenroom.personas.catalog import Catalog
from greenroom.personas.watch import Watcher
from tests.waiting import until

START = "name: Brine\ndescription: Changed.\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        (START + "greeting: a: b", 3, "put quotes around text"),
        (START + "  preset: wild", 3, "Indent with spaces"),
        (START + 'greeting: "\\U99999999"', 3, "no character"),
        (START + 'greeting: "\\ud800"', 3, "no character"),
        (START + "adapter: ~nobody-here/ada", 3, "adapter_config.json"),
        (START + "model: ~nobody-here/ada", 3, "is not a folder"),
        (START + 'avatar: "a\\0.png"', 3, "Check the path"),
        (START + "gretting: hi", 3, "Did you mean 'greeting'?"),
        (START + "decoding:\n  top_p: 0.9\n  temprature: 1", 5, "Did you mean 'temperature'?"),
        (START + "name: Again", 3, "already set on line 1"),
        (START + "decoding:\n  top_p: 1.5", 4, "less than or equal to 1"),
        (START + "decoding:\n  temperature: 0,7", 4, "valid number"),
        (START + "decoding:\n  temperature: nan", 4, "finite"),
        (START + "decoding:\n  num_beams: 500", 4, "less than or equal to 16"),
        (START + "decoding:\n  early_stopping: maybe", 4, "true, false or never"),
        (START + "preset: livly", 3, "Did you mean 'lively'?"),
        (START + "decoding:\n  max_new_tokens: 1000", 4, "Use 512 or less"),
        (START + "decoding:\n  max_length: 100", 4, "Use max_new_tokens"),
        (START + "decoding:\n  eos_token_id: 99999", 4, "end at 50256"),
        (START + "preset: beams\ndecoding:\n  best_of: 2", 4, "Set one of them to 1"),
        (START + "greeting: {{user}}", 3, "quotes"),
        (START + "greeting: \x07", 3, "control character"),
        (START + "avatar: absent.png", 3, "cannot be read"),
        (START + "avatar: zip.yaml", 3, "not a PNG, JPEG or GIF"),
        ("name: Brine", 1, "description: this key is required"),
        ("just some words", 1, "`key: value`"),
    ],
)
def test_a_broken_edit_is_reported_and_the_last_good_version_stays(catalog, home, text, line, advice):
    before = catalog.roles["brine"]
    (home / "personas/brine.yaml").write_text(text)
    (home / "personas/zip.yaml").write_text(START)
    (error,) = catalog.reload().errors
    assert f"brine.yaml:{line}: " in error
    assert advice in error
    assert catalog.roles["brine"] == before
    assert catalog.roles["zip"].persona.description == "Changed."


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (LAUGHS, "aliases"),
        ("a: &a [*a]", "contains itself"),
        ("[" * 5000, "too deeply"),
        ("x" * 3_000_000, "2 MB"),
        ("[" + "a," * 900_000, "100,000 values"),  # before the missing bracket is reached
    ],
    ids=range(5),
)
def test_a_file_without_end_is_refused(catalog, home, content, advice):
    (home / "personas/big.yaml").write_text(content)
    assert advice in catalog.reload().errors[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(catalog, home, encoding):
    text = "name: No\r\ndescription:\xa01984\r\ngreeting: Señor Niño says “hola”.\r\n"
    text += "decoding:\r\nexamples: |\r\n\tA: b\r\n"
    (home / "personas/odd.YML").write_bytes(text.encode(encoding))
    (home / "personas/._odd.yaml").write_bytes(b"\x00\x05\x16\x07")
    assert catalog.reload().errors == []
    persona = catalog.roles["odd"].persona
    assert (persona.name, persona.description, persona.examples) == ("No", "1984", "A: b\n")
    assert persona.greeting == "Señor Niño says “hola”."


def test_presets_are_added_replaced_and_merged(catalog, home):
    (home / "config.yaml").write_text("presets:\n  balanced: &b {top_k: 5, top_p: 0.5}\n  mine: {<<: *b, top_k: 7}")
    catalog.reload()
    assert catalog.roles["brine"].decoding.given() == {"top_k": 5, "top_p": 0.5}
    assert catalog.presets["mine"].given() == {"top_k": 7, "top_p": 0.5}
    assert catalog.roles["zip"].decoding.given() == catalog.presets["lively"].given() | {"max_new_tokens": 40}


def test_a_broken_config_keeps_its_presets(catalog, home):
    (home / "config.yaml").write_text("presets:\n  mine: {top_k: 5}")
    catalog.reload()
    (home / "config.yaml").write_text("presets:\n  mine:\n    topk: 6")
    assert "config.yaml:3: presets.mine.topk: unknown key. Did you mean 'top_k'?" in catalog.reload().errors[0]
    assert catalog.presets["mine"].top_k == 5


def test_warnings_name_keys_without_effect_and_settings_that_need_a_restart(catalog, home):
    (home / "config.yaml").write_text("model: {device: cpu}\npresets:\n  a:\n    do_sample: false\n    top_p: 0.5")
    idle, restart = catalog.reload().warnings
    assert "config.yaml:5: presets.a.top_p: has no effect" in idle
    assert "config.yaml:1: model: this change takes effect after a restart" in restart


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("allow: {servers: [My Server]}", "Copy ID"),
        ("may_reset: admins", "everyone, moderators"),
        ("alow: {}", "'allow'"),
    ],
)
def test_mistakes_in_the_discord_section(catalog, home, line, advice):
    (home / "config.yaml").write_text(f"discord:\n  {line}")
    (error,) = catalog.reload().errors
    assert "config.yaml:2: " in error
    assert advice in error


def test_start_up_names_every_broken_file(home, vocabulary):
    (home / "config.yaml").write_text("default_persona: brin")
    (home / "personas/zip.yaml").write_text("name: Zip")
    (home / "personas/slate.yml").write_text(START)
    with pytest.raises(UserError) as error:
        Catalog(Config.load(home / "config.yaml"))
    assert all(part in str(error.value) for part in ("Did you mean 'brine'?", "zip.yaml:1", "has the same id"))


@pytest.fixture
async def watcher(catalog):
    async with Watcher(catalog):
        await asyncio.sleep(0.1)
        yield


async def test_saved_edits_apply_by_themselves(catalog, home, watcher):
    (home / "personas/tmp~").write_text(START)
    (home / "personas/tmp~").replace(home / "personas/brine.yaml")  # as many editors save
    await until(lambda: catalog.roles["brine"].persona.description == "Changed.", 10)
    (home / "config.yaml").write_text("presets: {mine: {top_k: 5}}")
    await until(lambda: "mine" in catalog.presets, 10)

    (home / "personas").rename(home / "old")
    (home / "personas").mkdir()
    (home / "personas/one.yaml").write_text(START)
    await until(lambda: [*catalog.roles] == ["one"], 10)
    await asyncio.sleep(0.1)
    (home / "personas/two.yaml").write_text(START)
    await until(lambda: [*catalog.roles] == ["one", "two"], 10)


@pytest.mark.parametrize("left", ["", "# yaml-language-server: $sch"])
def test_a_config_that_is_cut_to_nothing_leaves_the_block_list_in_force(catalog, home, left):
    (home / "config.yaml").write_text("discord: {block: {users: [7]}}")
    catalog.reload()
    (home / "config.yaml").write_text(left)
    (error,) = catalog.reload().errors
    assert ("the file is empty" in error, catalog.config.settings.discord.block.users) == (True, (7,))
    (home / "config.yaml").write_text("{}")
    assert (catalog.reload().errors, catalog.config.settings.discord.block.users) == ([], ())


async def test_reloading_goes_on_after_a_file_that_python_itself_rejects(catalog, home, watcher, caplog):
    (home / "personas/odd.yaml").write_text('name: "\\U99999999"\ndescription: Odd.')
    await until(lambda: "odd.yaml:1" in caplog.text, 10)
    (home / "personas/brine.yaml").write_text(START)
    await until(lambda: catalog.roles["brine"].persona.description == "Changed.", 10)


def test_every_setting_is_documented():
    docs = "".join(path.read_text("utf-8") for path in (packaged.ROOT / "docs").glob("*.md"))
    for model in (Settings, Persona):
        schema = model.model_json_schema()
        keys = {key for section in (schema, *schema["$defs"].values()) for key in section["properties"]}
        assert [key for key in keys if not re.search(rf"[`.]{key}[`.:]", docs)] == []
