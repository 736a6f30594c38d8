"""A model's weights, under the decoder's names whatever the family."""

import json
import weakref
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


def sources(shape: Shape, name: str) -> list[str]:
    """transformers' names for the layers that the decoder has joined under one."""
    layer, _, part = name.rpartition(".")
    return [source.format(layer) for source in (LLAMA_NAMES if shape.llama else GPT2_NAMES)[part]]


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
        parts = sources(self.shape, name)
        weight = self._joined([f"{source}.weight" for source in parts])
        if "." in name and weight.ndim == 2 and not self.shape.llama:
            weight = weight.T  # GPT-2 stores [inputs, outputs]
        has_bias = f"{parts[0]}.bias" in self._places
        return weight, self._joined([f"{source}.bias" for source in parts]) if has_bias else None

    def rows_of(self, name: str) -> "RowReader":
        path, key = self._places[f"{sources(self.shape, name)[0]}.weight"]
        return RowReader(path, key, self.read(name)[0])

    def _joined(self, names: list[str]) -> Tensor:
        """Each read maps the file afresh, so that its pages leave memory with the tensor."""
        parts: list[Tensor] = []
        for path, key in map(self._places.__getitem__, names):
            with safe_open(path, "pt") as file:
                parts.append(file.get_tensor(key))
        return torch.cat(parts) if len(parts) > 1 else parts[0]


class RowReader:
    """Reads a table's rows from its file. Mapped instead, GPT-2's embeddings would come to take 150 MB of memory."""

    def __init__(self, path: Path, key: str, table: Tensor) -> None:
        self._file = path.open("rb", buffering=0)
        weakref.finalize(self, self._file.close)
        header = int.from_bytes(self._file.read(8), "little")
        self._start = 8 + header + json.loads(self._file.read(header))[key]["data_offsets"][0]
        self._dtype, self._row_bytes = table.dtype, table[0].nbytes

    def read(self, rows: list[int]) -> Tensor:
        data = bytearray()
        for row in rows:
            self._file.seek(self._start + row * self._row_bytes)
            data += self._file.read(self._row_bytes)
        return torch.frombuffer(data, dtype=self._dtype).view(len(rows), -1).float()
