"""Choosing the device."""

import shutil
import sys

import torch

from greenroom.engine.model_files import ModelError


def choose_device(wanted: str) -> torch.device:
    if wanted == "auto":
        wanted = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    device = torch.device(wanted)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        advice = unused_card_advice() or "Use auto, or check the driver."
        raise ModelError(f"model.device: torch sees {torch.cuda.device_count()} CUDA devices, so no {wanted}. {advice}")
    if device.type == "mps" and not torch.backends.mps.is_available():
        raise ModelError("model.device: mps needs a Mac with Apple silicon. Use auto.")
    return device


def unused_card_advice() -> str | None:
    """NVIDIA's driver brings nvidia-smi, on Windows too."""
    if torch.version.cuda or not shutil.which("nvidia-smi"):
        return None
    return (
        "This machine has an NVIDIA card, but the installed torch is CPU-only. To use the card, run "
        f'`"{sys.executable}" -m pip install uv`, then '
        f'`"{sys.executable}" -m uv pip install --reinstall-package torch torch --torch-backend=auto`.'
    )
