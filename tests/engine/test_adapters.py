"""LoRA adapters on each runner, against peft's own forward pass."""

import copy

import pytest
import torch
from peft import LoraConfig, get_peft_model

from greenroom.engine.engine import Engine
from greenroom.engine.request import Failed, Request, SamplingParams
from greenroom.engine.transformers_runner import TransformersRunner
from greenroom.engine.vocabulary import Vocabulary
from tests.engine.models import divergence, int8_runner, random_tokens, read_in_pieces, save_model, tensor_runner
from tests.engine.running import run

PIECES = [1, 5, 70, 1, 1, 30]
TOKENS = random_tokens(sum(PIECES))


def save_adapter(model, folder, seed=1, **options):
    torch.manual_seed(seed)
    options = {"r": 8, "lora_alpha": 4, "target_modules": "all-linear", "init_lora_weights": False} | options
    adapted = get_peft_model(
        copy.deepcopy(model), LoraConfig(fan_in_fan_out=model.config.model_type == "gpt2", **options)
    )
    adapted.save_pretrained(folder)
    return adapted.requires_grad_(False)


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gpt2", {}),
        ("llama", {"r": 24, "use_rslora": True, "lora_alpha": 2}),
        ("qwen3", {"target_modules": ["q_proj", "v_proj", "up_proj"], "alpha_pattern": {"v_proj": 12}}),
    ],
)
def test_every_runner_matches_peft(family, options, tmp_path, saved):
    model, adapter = save_model(family, tmp_path), str(tmp_path / "adapter")
    exact = save_adapter(model, adapter, **options)(torch.tensor([TOKENS])).logits[0]
    assert divergence(exact, model(torch.tensor([TOKENS])).logits[0]) > 0.02
    for runner in (tensor_runner(tmp_path), TransformersRunner(model)):
        logits, ends = read_in_pieces(runner, TOKENS, PIECES, adapter)
        torch.testing.assert_close(logits, exact[ends], atol=1e-4, rtol=0)
    assert divergence(exact[ends], read_in_pieces(int8_runner(tmp_path, saved), TOKENS, PIECES, adapter)[0]) < 0.002


@pytest.mark.parametrize("kind", ["int8", "tensor"])
def test_adapters_share_a_batch_and_a_prompt_but_no_cache(kind, tmp_path, saved):
    model = save_model("gpt2", tmp_path)
    for seed in (1, 2):
        save_adapter(model, tmp_path / str(seed), seed, lora_alpha=16)
    save_adapter(save_model("llama", tmp_path / "other"), tmp_path / "foreign")

    def engine():
        return Engine(int8_runner(tmp_path, saved) if kind == "int8" else tensor_runner(tmp_path), Vocabulary(tmp_path))

    folders = ["", *(str(tmp_path / name) for name in ("1", "2", "foreign", "absent"))]
    requests = [Request(TOKENS, SamplingParams(12, eos_token_id=()), adapter=folder) for folder in folders]
    alone = [run(engine(), [request])[0].candidates for request in requests[:3]]
    shared = engine()
    assert len(set(alone)) == 3
    assert run(shared, requests[:1])[0].candidates == alone[0]
    for cached in (0, len(TOKENS) - 1):
        *answers, foreign, absent = run(shared, requests)
        assert [done.candidates for done in answers] == alone
        assert answers[1].cached_tokens == cached
        assert isinstance(absent, Failed)
        assert "no layer" in foreign.reason
