"""Loading a model for training."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.helpers import disable_input_dtype_casting
from peft.tuners.lora import LoraLayer
from transformers import AutoConfig, AutoModelForCausalLM

from greenroom.training.attention import BLOCKED, MODEL_TYPES
from greenroom.training.options import RANK


def load_for_training(folder: Path, name: str, *, full: bool, start_from: Path | None = None, rank: int = RANK) -> Any:
    """The model in `folder`, whole or with a LoRA adapter to train. `start_from` is an adapter to go on from."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    is_gpt2 = config.model_type == "gpt2"
    if is_gpt2:
        # On a CPU, dropout's random numbers and the unfused GELU take longer than the matrix products.
        config.update({"attn_pdrop": 0.0, "resid_pdrop": 0.0, "embd_pdrop": 0.0})
        config.activation_function = config.activation_function.replace("gelu_new", "gelu_pytorch_tanh")
    model: Any = AutoModelForCausalLM.from_pretrained(
        folder, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
    )
    if start_from:
        model = PeftModel.from_pretrained(model, start_from, is_trainable=True)
        if full:
            return model.merge_and_unload().requires_grad_(True)
    elif full:
        return model
    else:
        lora = LoraConfig(
            task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear", fan_in_fan_out=is_gpt2
        )
        model = get_peft_model(model, lora)
    # peft would record the model's place in this computer's cache, which means nothing elsewhere.
    model.peft_config["default"].base_model_name_or_path = name
    return model


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def fast_layers(model: Any, device: torch.device) -> Iterator[None]:
    """Sets a model up for training under bfloat16 autocast, where the device has that, and restores it afterwards."""
    if not has_bfloat16(device):
        yield
        return
    attention = model.config._attn_implementation
    if device.type == "cpu" and model.config.model_type in MODEL_TYPES:
        model.set_attn_implementation(BLOCKED)
    # Autocast would convert the frozen layers under an adapter afresh at every step.
    frozen = [module.get_base_layer() for module in model.modules() if isinstance(module, LoraLayer)]
    for layer in frozen:
        layer.to(torch.bfloat16)
    try:
        with disable_input_dtype_casting(model):
            yield
    finally:
        model.set_attn_implementation(attention)
        for layer in frozen:
            layer.to(torch.float32)
