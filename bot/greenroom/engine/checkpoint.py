"""A model's weights, under the decoder's names whatever the family."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from greenroom.engine.model_files import weight_files
from greenroom.engine.shape import Shape

GPT2_NAMES = {
    "tokens": ["wte"],
    "positions": ["wpe"],
    "before_attention": ["h.{}.ln_1"],
    "qkv": ["h.{}.attn.c_attn"],
    "out": ["h.{}.attn.c_proj"],
    "before_up": ["h.{}.ln_2"],
    "up": ["h.{}.mlp.c_fc"],
    "down": ["h.{}.mlp.c_proj"],
    "final": ["ln_f"],
    "head": ["lm_head"],
}
LLAMA_NAMES = {
    "tokens": ["embed_tokens"],
    "before_attention": ["layers.{}.input_layernorm"],
    "qkv": [f"layers.{{}}.self_attn.{part}_proj" for part in "qkv"],
    "query": ["layers.{}.self_attn.q_norm"],
    "key": ["layers.{}.self_attn.k_norm"],
    "out": ["layers.{}.self_attn.o_proj"],
    "before_up": ["layers.{}.post_attention_layernorm"],
    "up": ["layers.{}.mlp.gate_proj", "layers.{}.mlp.up_proj"],
    "down": ["layers.{}.mlp.down_proj"],
    "final": ["norm"],
    "head": ["lm_head"],
}


class Checkpoint:
    def __init__(self, folder: Path, shape: Shape) -> None:
        self.folder, self.shape = folder, shape
        self._places: dict[str, tuple[Path, str]] = {}
        for path in weight_files(folder):
            with safe_open(path, "pt") as file:
                keys = file.keys()
            self._places |= {key.removeprefix("transformer.").removeprefix("model."): (path, key) for key in keys}

    def read(self, name: str) -> tuple[Tensor, Tensor | None]:
        """A weight, as [outputs, inputs] if it is a matrix, and its bias. `name` is like "3.qkv" or "head"."""
        if name == "head" and "lm_head.weight" not in self._places:
            name = "tokens"
        layer, _, part = name.rpartition(".")
        sources = [source.format(layer) for source in (LLAMA_NAMES if self.shape.llama else GPT2_NAMES)[part]]
        weight = self._joined([f"{source}.weight" for source in sources])
        if layer and weight.ndim == 2 and not self.shape.llama:
            weight = weight.T  # GPT-2 stores [inputs, outputs]
        has_bias = f"{sources[0]}.bias" in self._places
        return weight, self._joined([f"{source}.bias" for source in sources]) if has_bias else None

    def _joined(self, names: list[str]) -> Tensor:
        """Each read maps the file afresh, so that its pages leave memory with the tensor."""
        parts: list[Tensor] = []
        for path, key in map(self._places.__getitem__, names):
            with safe_open(path, "pt") as file:
                parts.append(file.get_tensor(key))
        return torch.cat(parts) if len(parts) > 1 else parts[0]
