"""Loading a model for training, and its loss."""

from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoModelForCausalLM

from greenroom.training.rows import UNLABELLED

RANK = 16


def load_for_training(folder: Path, name: str, *, full: bool) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    gpt2 = config.model_type == "gpt2"
    if gpt2:  # on a CPU, dropout's random numbers and the unfused GELU take longer than the matrix products
        config.update({"attn_pdrop": 0.0, "resid_pdrop": 0.0, "embd_pdrop": 0.0})
        config.activation_function = config.activation_function.replace("gelu_new", "gelu_pytorch_tanh")
    model: Any = AutoModelForCausalLM.from_pretrained(
        folder, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
    )
    if full:
        return model
    lora = LoraConfig(
        task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", fan_in_fan_out=gpt2
    )
    model = get_peft_model(model, lora)
    model.peft_config["default"].base_model_name_or_path = name  # not its place in this machine's cache
    return model


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def summed_loss(model: Any, batch: dict[str, Tensor]) -> Tensor:
    """Logits are computed only where there is a label."""
    targets = functional.pad(batch["labels"][:, 1:], (0, 1), value=UNLABELLED)
    wanted, head = targets != UNLABELLED, model.get_output_embeddings()

    def labelled_only(hidden: Tensor) -> Tensor:
        # GPT-2's logits are near -100, too coarse in bfloat16. So only the differences from the means are multiplied
        # in that, and the rest is added in float32.
        states, weight = hidden[wanted].float(), head.weight
        state_mean, row_mean = states.mean(0).detach(), weight.mean(0).detach()
        small = functional.linear(states - state_mean, weight - row_mean).float()
        with torch.autocast(hidden.device.type, enabled=False):
            logits: Tensor = small + functional.linear(state_mean, weight, head.bias)
            return logits.add_((states - state_mean) @ row_mean[:, None])

    # The model's own forward pass is kept, since some models scale or cap what their head gives.
    with patch.object(head, "forward", labelled_only):
        logits = model(input_ids=batch["input_ids"], position_ids=batch["position_ids"], use_cache=False).logits
    return functional.cross_entropy(logits, targets[wanted], reduction="sum")
