import json
import subprocess
import sys

import pytest

from tests.processes import greenroom

FUTURE = "The future of artificial intelligence is"
SHARED_KEYS = {"text", "prompt", "prompt_tokens", "cached_tokens", "new_tokens", "finish_reason", "seed"}
SHARED_KEYS |= {"first_token_ms", "total_ms"}


def test_init_overwrites_nothing_and_what_it_writes_is_valid(tmp_path):
    (tmp_path / "bot/personas").mkdir(parents=True)
    (tmp_path / "bot/personas/brine.yaml").write_text("name: Mine\ndescription: " + "A long story. " * 400)
    assert greenroom(tmp_path, "init", "bot").returncode == 0
    assert (tmp_path / "bot/.env.example").exists()

    result = greenroom(tmp_path, "--config", "bot/config.yaml", "check")
    assert result.returncode == 0
    assert "Mine" in result.stdout
    assert "6 personas" in result.stdout
    assert "brine: the description leaves too little room" in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["check"], ["chat"]])
def test_the_bots_own_process_never_imports_torch(home, arguments):
    (home / "torch.py").write_text("raise SystemExit('a file in the current folder was imported')")
    script = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules)); import greenroom.__main__"
    result = subprocess.run([sys.executable, "-P", "-c", script, *arguments], cwd=home, input=b"", capture_output=True)
    assert (result.returncode, result.stdout.split()[-1]) == (0, b"False")


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("modle: {}", ["check"], "config.yaml:1: modle: unknown key. Did you mean 'model'?"),
        ("", ["--config", "absent.yaml", "check"], "absent.yaml: cannot be read"),
        ("model: {name: personas}", ["chat"], "has no config.json"),
        ("", ["run"], "No Discord token is set"),
        ("", ["chat", "--persona", "brin"], "Did you mean 'brine'?"),
        ("", ["generate", "x", "--preset", "livly"], "Did you mean 'lively'?"),
        ("", ["generate", "x", "--set", "topk=3"], "Did you mean 'top_k'?"),
        ("", ["generate", "x", "--set", "top_k"], "KEY=VALUE"),
    ],
)
def test_an_error_is_one_message(home, config, arguments, message):
    (home / "config.yaml").write_text(config)
    result = greenroom(home, *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert message in line


def test_with_no_token_the_terminal_chat_opens(home):
    result = greenroom(home, stdin="hello\n\n/reset\nwho are you?\n")
    assert "No Discord token is set" in result.stderr
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)


def test_chat_remembers_between_runs_and_takes_commands(home):
    # No greeting, since one starts a read-ahead that may or may not fill the cache in time.
    (home / "personas/zip.yaml").write_text("name: Coach Zip\ndescription: Coach Zip runs a gym.")
    arguments = ["chat", "--json", "--name", "Zoë", "--seed", "5"]
    greenroom(home, *arguments, "--persona", "slate", stdin="My cat is Pesto.\n")
    result = greenroom(home, *arguments, stdin="Her name?\n/reset\n/persona zip\n/preset greedy\nHi 🦜\n")
    first, second = map(json.loads, result.stdout.splitlines())
    assert first.keys() == SHARED_KEYS | {"persona"}
    assert (first["persona"], second["persona"]) == ("slate", "zip")
    assert "Zoë: My cat is Pesto.\nDetective Slate: " in first["prompt"]
    assert second["cached_tokens"] < 10
    assert "Pesto" not in second["prompt"]
    assert second["prompt"].endswith("Zoë: Hi 🦜\nCoach Zip:")


def test_a_switch_in_the_terminal_stores_the_greeting(home):
    result = greenroom(home, "chat", "--json", "--name", "Zoë", stdin="/persona zip\nHi 🦜\n")
    greeting = result.stderr.partition("Coach Zip is here.\n")[2].splitlines()[0]
    assert json.loads(result.stdout)["prompt"].endswith(f"\nCoach Zip: {greeting}\nZoë: Hi 🦜\nCoach Zip:")


def test_generate_continues_raw_text(home):
    (home / "config.yaml").write_text("model: {name: openai-community/gpt2, precision: float32}")
    settings = ["max_new_tokens=44", "num_beams=2", "early_stopping=true", "no_repeat_ngram_size=2"]
    result = greenroom(home, "generate", FUTURE, *(f"--set={setting}" for setting in settings))
    assert result.stdout.startswith(" uncertain, but it's clear that the future is bright.")


def test_generate_answers_json_lines_as_they_arrive_and_in_order(home):
    command = [sys.executable, "-m", "greenroom", "generate", "--json", "--set", "max_length=9"]
    with subprocess.Popen(command, cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps({"prompt": FUTURE}), file=process.stdin, flush=True)
        first = json.loads(process.stdout.readline())
        lines = [
            json.dumps({"prompt": "One", "decoding": {"max_new_tokens": 20, "top_k": 9}, "seed": 3}),
            "not json",
            json.dumps({"prompt": "word " * 2000}),
            json.dumps({"prompt": "", "decoding": {"max_new_tokens": 1}}),
        ]
        slow, broken, long, quick = map(json.loads, process.communicate("\n".join(lines))[0].splitlines())
    assert first.keys() == SHARED_KEYS | {"token_ids", "logprobs"}
    assert (first["text"], first["token_ids"], len(first["logprobs"])) == (" uncertain.\n", [8627, 13, 198], 3)
    assert (slow["prompt"], slow["seed"], quick["new_tokens"]) == ("One", 3, 1)
    assert broken["error"].startswith("stdin:3: ")
    assert long["error"].startswith("stdin:4: ")
    assert process.returncode == 1
