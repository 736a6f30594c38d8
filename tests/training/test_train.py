import json
import re
import signal
import subprocess
import sys
import time

import pytest
import yaml
from safetensors.numpy import load_file

from greenroom.config.settings import Config
from greenroom.engine.model_files import ADAPTER_WEIGHTS, SHIPPED_ADAPTERS
from greenroom.errors import UserError
from greenroom.extras import require_extra
from greenroom.personas.catalog import Catalog
from greenroom.training import report
from greenroom.training.installing import install
from greenroom.training.options import TrainOptions
from greenroom.training.run import train
from tests.processes import greenroom


@pytest.fixture
def catalog(home, tiny):
    (home / "config.yaml").write_text(json.dumps({"model": {"name": str(tiny)}}))
    (home / "talk.txt").write_text("".join(f"Sam: Is it {n}?\nAda: Tea, always.\n" for n in range(60)))
    return Catalog(Config.load(home / "config.yaml"))


@pytest.mark.parametrize("full", [False, True])
def test_training_ends_with_a_persona_that_the_running_bot_can_pick(catalog, home, capsys, full):
    train(catalog, "ada", [home / "talk.txt"], "ada", TrainOptions(full=full, epochs=2, learning_rate=0.02))
    before, after = map(float, re.search(r"([\d.]+) before, ([\d.]+) after", capsys.readouterr().out).groups())
    assert after < before / 2
    assert catalog.reload().errors == []
    role = catalog.roles["ada"]
    (folder,) = (home / "personas/trained").iterdir()
    assert (role.model, role.adapter) == ((str(folder), "") if full else ("", str(folder)))
    assert (folder / "loss.png").read_bytes().startswith(b"\x89PNG")
    if full:
        assert "Tea" in greenroom(home, "chat", "--persona", "ada", "--seed", "1", stdin="Is it 3?").stdout
        return
    # The bot's model changes, and the persona keeps the one that it was trained on.
    question = ("chat", "--json", "--persona", "ada", "--seed", "1")
    said = json.loads(greenroom(home, *question, stdin="Is it 3?").stdout)["text"]
    (home / "config.yaml").write_text("model: {name: openai-community/gpt2}")
    (home / "data/greenroom.db").unlink()
    assert json.loads(greenroom(home, *question, stdin="Is it 3?").stdout)["text"] == said
    with (home / "personas/ada.yaml").open("a") as persona:
        persona.write("model: distilbert/distilgpt2\n")
    with pytest.raises(UserError, match=r"ada.yaml:3: adapter: this adapter was made for .*tiny.*, not for distil"):
        Catalog(Config.load(home / "config.yaml"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_an_interrupted_run_damages_nothing_and_goes_on(catalog, home, capsys):
    persona = home / "personas/brine.yaml"
    before = persona.read_text()
    command = [sys.executable, "-m", "greenroom", "train", "brine", "talk.txt", "--speaker", "Ada", "--epochs", "8"]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(home.glob("personas/trained/*/*/trainer_state.json")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "Run the same command" in process.communicate()[1]
    assert persona.read_text() == before
    torn = next(home.glob("personas/trained/*")) / "checkpoint-999"  # as a kill would leave it
    torn.mkdir()
    (torn / "trainer_state.json").write_text('{"global_step": 9')

    train(catalog, "brine", [home / "talk.txt"], "Ada", TrainOptions(epochs=8, minutes=0.01))
    assert "Going on with" in capsys.readouterr().out
    assert re.fullmatch(re.escape(before) + r"adapter: trained/brine-[\d-]+\n", persona.read_text())


def test_an_unknown_speaker_is_refused_before_anything_is_written(catalog, home):
    with pytest.raises(UserError, match=r"nobody in these files is called 'Captain Brine'\. Choose from: Ada, Sam"):
        train(catalog, "brine", [home / "talk.txt"], None, TrainOptions())
    assert not (home / "personas/trained").exists()


@pytest.mark.parametrize(
    "text", ["name: A\r\nadapter: old\r\ndescription: |\r\n  B", '{"name": "A", "description": "B"}']
)
def test_a_persona_in_any_style_gets_its_new_adapter(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text, newline="")
    install(tmp_path / "a.yaml", "", "adapter", tmp_path / "new")
    saved = yaml.safe_load((tmp_path / "a.yaml").read_text())
    assert (saved["name"], saved["description"].strip(), saved["adapter"]) == ("A", "B", "new")


def test_copying_is_noticed():
    line = "one two three four five six seven eight nine ten eleven twelve"
    assert report.copies([f"So, {line.upper()}!", line[:-7], "Hi."], ["x", f"zero {line} thirteen"]) == 1


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(UserError, match=r"'train' \(missing: peft\)"):
        require_extra("train", "Training")


def test_training_on_gpt2_starts_from_the_shipped_adapter(catalog, home):
    (home / "config.yaml").write_text("model: {name: openai-community/gpt2}")
    (home / "talk.txt").write_text("Sam: Tea?\nAda: Always.\n\nSam: Cake?\nAda: Never.\n")
    train(Catalog(Config.load(home / "config.yaml")), "ada", [home / "talk.txt"], None, TrainOptions(epochs=1))
    (trained,) = home.glob(f"personas/trained/*/{ADAPTER_WEIGHTS}")
    ours, theirs = load_file(SHIPPED_ADAPTERS / "gpt2" / ADAPTER_WEIGHTS), load_file(trained)
    assert 0 < max(abs(theirs[name] - ours[name]).max() for name in ours) < 0.005
