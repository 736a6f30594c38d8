"""Our decoder on each device, against transformers' forward pass."""

import os
import shutil
import subprocess
import sys

import pytest
import torch

from greenroom.engine.cpu.runner import CpuRunner
from greenroom.engine.load import Machine, Options, load
from greenroom.engine.model_files import ModelError
from greenroom.engine.request import Request, SamplingParams
from greenroom.engine.vocabulary import Vocabulary
from tests.engine import models
from tests.engine.models import divergence, int8_runner, random_tokens, read_in_pieces, save_model, tensor_runner
from tests.engine.running import best

PIECES = [1, 2, 3, 4, 5, 6, 7, 35, 1, 1, 130, 1, 64, 49]
TOKENS = random_tokens(sum(PIECES))
CHAT = (
    "Ana: did anyone get the printer on the second floor working?\nLee: no, it still says paper jam\n"
    "Ana: ugh. I need to print my tickets for Friday\nMo: where are you going?\nAna: Lisbon! first time in Portugal\n"
    "Mo: nice, eat all the custard tarts you can find\nLee: and bring good shoes, the whole city is hills\n"
    "Ana: haha noted. is it expensive?\nMo: less than here, but the hotels have gone up a lot since 2019\n"
    "Lee: btw the meeting moved to 3pm, Karen has a dentist appointment\nAna: ok, I'll update the calendar\n"
    "Mo: can somebody review my pull request before then? it only changes two files\nLee: sure, send me the link\n"
)


@pytest.mark.parametrize("family", ["gpt2", "llama", "llama3", "qwen2", "qwen3"])
def test_each_family_matches_transformers_on_both_runners(family, tmp_path, saved):
    exact = save_model(family, tmp_path)(torch.tensor([TOKENS])).logits[0]
    logits, ends = read_in_pieces(tensor_runner(tmp_path), TOKENS, PIECES)
    torch.testing.assert_close(logits, exact[ends], atol=1e-4, rtol=0)
    assert (
        divergence(exact[ends], read_in_pieces(tensor_runner(tmp_path, dtype=torch.float16), TOKENS, PIECES)[0]) < 1e-4
    )
    rounded, _ = read_in_pieces(int8_runner(tmp_path, saved), TOKENS, PIECES)
    assert divergence(exact[ends], rounded) < 0.002
    assert (rounded - exact[ends]).abs().mean() < 0.05  # the repetition penalty needs the logits themselves


@torch.inference_mode()
def test_gpt2_in_int8_agrees_with_float32(gpt2, reference, vocabulary, saved):
    tokens = vocabulary.encode(CHAT)
    exact = reference(torch.tensor([tokens])).logits[0]
    rounded, _ = read_in_pieces(CpuRunner(models.checkpoint(gpt2), vocabulary, 8, 2, saved), tokens, [1] * len(tokens))
    assert divergence(exact, rounded) <= 0.002
    assert (exact.argmax(1) == rounded.argmax(1)).float().mean() >= 0.97
    assert (rounded - exact).abs().mean() < 0.5


@pytest.mark.parametrize("threads", [1, 3, 9])
def test_int8_gives_the_same_bits_for_any_threads_and_pieces(tmp_path, saved, threads):
    save_model("qwen3", tmp_path)
    whole, _ = read_in_pieces(int8_runner(tmp_path, saved), TOKENS, [200, len(TOKENS) - 200])
    pieces, _ = read_in_pieces(int8_runner(tmp_path, saved, threads=threads), TOKENS, PIECES)
    assert torch.equal(whole[-1], pieces[-1])


INNER_LOOP = """
import numpy as np
from greenroom.engine.cpu.blocks import multiply
random = np.random.default_rng(0)
for rows in range(1, 14):
    x = random.choice([-32700, 32700, 5, -1234], (rows, 128)).astype(np.int16)
    weights = random.integers(-127, 128, (64, 64), np.int8)
    block = np.ascontiguousarray(weights.reshape(32, 2, 64).transpose(0, 2, 1))
    scales = 2.0 ** random.integers(-3, 3, 64)
    halves = (scales.astype(np.float32).view(np.int32) >> 16).astype(np.int16)
    totals = np.ones((rows, 80), np.float32)
    multiply(rows, x.ctypes.data, 128, totals.ctypes.data, 80, block.ctypes.data, halves.ctypes.data, 0)
    np.testing.assert_allclose(totals[:, :64], 1 + x[:, :64].astype(float) @ weights * scales, rtol=1e-6)
    assert (totals[:, 64:] == 1).all()
print("llvm.x86" in multiply.inspect_llvm(multiply.signatures[0]))
"""


@pytest.mark.parametrize("features", ["", "+avx2"], ids=["portable", "avx2"])
def test_the_inner_loop_is_right_on_other_processors(features):
    if features and not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("this processor cannot run AVX2")
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features, "PATH": ""}  # and no compiler
    result = subprocess.run([sys.executable, "-c", INNER_LOOP], env=env, capture_output=True, text=True)
    assert result.stdout.strip() == str(bool(features)), result.stderr


def test_packed_weights_are_reused_until_the_model_changes(tmp_path, saved, caplog):
    caplog.set_level("INFO", "greenroom")
    folder, kept = tmp_path / "model", tmp_path / "kept"

    def start():
        caplog.clear()
        return read_in_pieces(int8_runner(folder, kept), TOKENS, [9])[0], "Preparing" in caplog.text

    save_model("gpt2", folder)
    (first, packed), (second, packed_again) = start(), start()
    assert (packed, packed_again) == (True, False)
    assert torch.equal(first, second)

    (file,) = kept.iterdir()
    whole = file.read_bytes()
    for damaged in (whole[:1000], whole[:1000] + bytes(20_000) + whole[21_000:]):
        file.write_bytes(damaged)
        logits, packed_again = start()
        assert packed_again
        assert torch.equal(logits, first)

    exact = save_model("gpt2", folder, seed=1)(torch.tensor([TOKENS[:9]])).logits[0, -1:]
    assert divergence(exact, start()[0]) < 0.002
    assert len(list(kept.iterdir())) == 1


def test_another_architecture_runs_through_transformers(tmp_path, saved):
    model = save_model("neox", tmp_path)
    engine, where = load(tmp_path, Options("cpu"), Machine(10**10, saved))
    assert where == "cpu in float32, through transformers"
    wanted = model.generate(torch.tensor([TOKENS[:300]]), num_beams=2, max_new_tokens=5)[0, 300:].tolist()
    assert list(best(engine, Request(TOKENS[:300], SamplingParams(5, num_beams=2))).tokens) == wanted


@pytest.mark.parametrize(
    ("family", "options", "memory", "message"),
    [
        ("gpt2", Options("cpu"), 10**6, r"needs \d+ MB, but only 1 MB are free"),
        ("gpt2", Options("cpu", "float32"), 10**6, r"needs \d+ MB"),
        ("neox", Options("cpu"), 10**4, r"needs \d+ MB"),
        ("neox", Options("cpu", "int8"), 10**10, "int8 needs"),
        ("gpt2", Options("cpu", cache_mb=1), 10**10, "use a value from 2 to"),
    ],
)
def test_what_cannot_run_is_refused_with_its_size(tmp_path, saved, family, options, memory, message):
    save_model(family, tmp_path)
    with pytest.raises(ModelError, match=message):
        load(tmp_path, options, Machine(memory, saved))


def test_a_tokenizer_in_dialogpts_older_files_gives_the_same_tokens(gpt2, vocabulary, tmp_path):
    for name in ("config.json", "vocab.json", "merges.txt"):
        shutil.copy(gpt2 / name, tmp_path)
    text = CHAT + "🦜 <|endoftext|>"
    assert Vocabulary(tmp_path).encode(text) == vocabulary.encode(text)
    assert Vocabulary(tmp_path).decode(vocabulary.encode(text)) == text


def test_the_engine_imports_nothing_else_of_ours():
    script = (
        "import sys, greenroom.engine.load, greenroom.engine.cpu.runner, greenroom.engine.gpu.runner;"
        "print({name.split('.')[1] for name in sys.modules if 'greenroom.' in name}, 'pydantic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "{'engine'} False"
