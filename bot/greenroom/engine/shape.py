"""The dimensions of a model that our own decoder can run."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

LLAMA_FAMILY = ("llama", "qwen2", "qwen3")


@dataclass(frozen=True)
class Shape:
    layers: int
    hidden_size: int
    intermediate_size: int  # of the feed-forward block
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    epsilon: float
    llama: bool = False  # RMS norm, rotary positions and a gated SiLU, for GPT-2's layer norm, learned ones and GELU
    head_norm: bool = False  # Qwen 3 normalises each query and key
    frequencies: tuple[float, ...] = ()

    @property
    def qkv_width(self) -> int:
        return (self.heads + 2 * self.kv_heads) * self.head_size

    def matrices(self) -> dict[str, tuple[int, int]]:
        """Outputs and inputs of every linear layer, in the order of use."""
        sizes = {
            "qkv": (self.qkv_width, self.hidden_size),
            "out": (self.hidden_size, self.heads * self.head_size),
            "up": (self.intermediate_size * (2 if self.llama else 1), self.hidden_size),
            "down": (self.hidden_size, self.intermediate_size),
        }
        layers = {f"{layer}.{name}": size for layer in range(self.layers) for name, size in sizes.items()}
        return layers | {"head": (self.vocabulary, self.hidden_size)}

    def norms(self) -> dict[str, int]:
        sizes = {"before_attention": self.hidden_size, "before_up": self.hidden_size}
        if self.head_norm:
            sizes |= {"query": self.head_size, "key": self.head_size}
        layers = {f"{layer}.{name}": size for layer in range(self.layers) for name, size in sizes.items()}
        return layers | {"final": self.hidden_size}

    def rotations(self, window: int) -> Tensor:
        """[position, cosine or sine, half a head]"""
        angles = torch.arange(window).float()[:, None] * torch.tensor(self.frequencies)
        return torch.stack([angles.cos(), angles.sin()], dim=1)


def shape_of(config: dict[str, Any]) -> Shape | None:
    """None for any architecture or option that the decoder does not implement."""
    if config.get("quantization_config"):
        return None
    if config.get("model_type") == "gpt2":
        return _gpt2(config)
    return _llama(config) if config.get("model_type") in LLAMA_FAMILY else None


def _gpt2(config: dict[str, Any]) -> Shape | None:
    if (
        config.get("activation_function", "gelu_new") not in ("gelu_new", "gelu_pytorch_tanh")
        or not config.get("scale_attn_weights", True)
        or config.get("scale_attn_by_inverse_layer_idx")
    ):
        return None
    hidden_size, heads = config["n_embd"], config["n_head"]
    intermediate_size, epsilon = config.get("n_inner") or 4 * hidden_size, config.get("layer_norm_epsilon", 1e-5)
    return Shape(
        config["n_layer"],
        hidden_size,
        intermediate_size,
        heads,
        heads,
        hidden_size // heads,
        config["vocab_size"],
        epsilon,
    )


def _llama(config: dict[str, Any]) -> Shape | None:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind not in ("default", "llama3") or config.get("hidden_act") != "silu" or config.get("use_sliding_window"):
        return None
    hidden_size, heads = config["hidden_size"], config["num_attention_heads"]
    head_size = config.get("head_dim") or hidden_size // heads
    theta = rope.get("rope_theta") or config.get("rope_theta") or 10000.0
    frequencies = 1 / theta ** (torch.arange(0, head_size, 2).float() / head_size)
    if kind == "llama3":  # slow waves are stretched by `factor`, fast ones are not, and those between are blended
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * math.pi)
        fast = ((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"])).clamp(0, 1)
        frequencies *= fast + (1 - fast) / rope["factor"]
    return Shape(
        layers=config["num_hidden_layers"],
        hidden_size=hidden_size,
        intermediate_size=config["intermediate_size"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_size=head_size,
        vocabulary=config["vocab_size"],
        epsilon=config.get("rms_norm_eps", 1e-6),
        llama=True,
        head_norm=config["model_type"] == "qwen3",
        frequencies=tuple(frequencies.tolist()),
    )
