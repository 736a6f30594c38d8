"""From a model's folder to an engine that runs it."""

import logging
from pathlib import Path

import torch

from greenroom.engine.devices import choose_device, unused_card_advice
from greenroom.engine.engine import Engine
from greenroom.engine.transformers_runner import TransformersRunner
from greenroom.engine.vocabulary import Vocabulary

log = logging.getLogger(__name__)


def load(folder: Path, device: str = "auto", precision: str = "auto") -> tuple[Engine, str]:
    """The engine, and a few words on where and how it runs."""
    import transformers

    place = choose_device(device)
    if device == "auto" and (advice := unused_card_advice()):
        log.warning("%s", advice)
    if precision == "auto":
        precision = "float16" if place.type == "cuda" else "float32"
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    model = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=getattr(torch, precision), use_safetensors=True, trust_remote_code=False
    )
    return Engine(TransformersRunner(model.to(place)), Vocabulary(folder)), f"{place} in {precision}"
