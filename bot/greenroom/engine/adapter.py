"""LoRA adapters, as peft saves them. Each adds `up @ down` to some of the model's linear layers."""

import json
import math
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from greenroom.engine.checkpoint import sources
from greenroom.engine.model_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS, SHIPPED_ADAPTERS
from greenroom.engine.request import RequestError
from greenroom.engine.shape import Shape

KEPT = 32  # ready for use; another is read from disk again
KEY = re.compile(r"base_model\.model\.(.+)\.lora_[AB]\.weight")

Pairs = dict[str, tuple[Tensor, Tensor]]  # [rank, inputs] and [outputs, rank], by layer
Prepared = TypeVar("Prepared")


def loader(prepare: Callable[[Pairs], Prepared]) -> Callable[[str], Prepared]:
    """From a folder to what a runner makes of it. Weights that were replaced on disk are read again."""

    @lru_cache(KEPT)
    def prepared(folder: Path, _written: int) -> Prepared:
        return prepare(read_pairs(folder))

    def load(folder: str) -> Prepared:
        # A shipped adapter goes by its name, since a worker on another computer keeps the package elsewhere.
        path = SHIPPED_ADAPTERS / folder
        try:
            return prepared(path, (path / ADAPTER_WEIGHTS).stat().st_mtime_ns)
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise RequestError(f"the adapter {folder} cannot be used: {error}") from None

    return load


def read_pairs(folder: Path) -> Pairs:
    """By transformers' name for each layer, with the scale multiplied in."""
    config, tensors = json.loads((folder / ADAPTER_CONFIG).read_bytes()), load_file(folder / ADAPTER_WEIGHTS)
    pairs = {}
    for key in tensors:
        if not (match := KEY.fullmatch(key)):
            raise ValueError(f"{key} is not plain LoRA on a linear layer")
        down, up = (tensors[f"base_model.model.{match[1]}.lora_{side}.weight"].float() for side in "AB")
        if not (down.isfinite().all() and up.isfinite().all()):
            raise ValueError(f"{key} holds NaN or infinity")
        alphas = (config.get("alpha_pattern") or {}).items()
        alpha = next((a for name, a in alphas if re.fullmatch(rf"(.*\.)?({name})", match[1])), config["lora_alpha"])
        pairs[match[1]] = down, up * alpha / (math.sqrt(len(down)) if config.get("use_rslora") else len(down))
    return pairs


def fuse(pairs: Pairs, shape: Shape) -> Pairs:
    """By the decoder's names. Where it joins layers, such as queries, keys and values, their ranks add up."""
    left = {name.removeprefix("transformer.").removeprefix("model."): pair for name, pair in pairs.items()}
    fused = {}
    for name, (outputs, inputs) in shape.matrices().items():
        parts = sources(shape, name)
        if name == "head" or not left.keys() & parts:
            continue
        keys = shape.kv_heads * shape.head_size
        sizes = (outputs - 2 * keys, keys, keys) if len(parts) == 3 else (outputs // len(parts),) * len(parts)
        downs, ups = [], []
        for part, size in zip(parts, sizes, strict=True):
            down, up = left.pop(part, (torch.zeros(0, inputs), torch.zeros(size, 0)))
            if (len(up), down.shape[1]) != (size, inputs):
                raise ValueError(f"its layer {part} is for a model of another size")
            downs.append(down)
            ups.append(up)
        fused[name] = torch.cat(downs), torch.block_diag(*ups)
    if left:
        raise ValueError(f"this model has no layer {next(iter(left))} that can take one")
    return fused
