"""Finding a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SMALL_FILES = ["config.json", "generation_config.json", "tokenizer*.json", "vocab.json", "merges.txt", "*.jinja"]
WEIGHT_FILES = ["model*.safetensors", "model.safetensors.index.json"]
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
SHIPPED_ADAPTERS = Path(__file__).parents[1] / "adapters"


class ModelError(Exception):
    """The model cannot be used. The message says why, in words for the bot's owner."""


def weight_files(folder: Path) -> list[Path]:
    index = folder / "model.safetensors.index.json"
    if index.is_file():
        return [folder / name for name in sorted(set(json.loads(index.read_bytes())["weight_map"].values()))]
    return [folder / "model.safetensors"]


def locate(name: str, *, weights: bool) -> Path:
    try:
        folder = fetch(name, SMALL_FILES + WEIGHT_FILES * weights, lambda folder: not _missing(folder, weights))
    except ModelError as error:
        raise ModelError(f"model.name: {error}") from None
    if missing := _missing(folder, weights):
        raise ModelError(f"model.name: '{name}' has no {missing}. Choose a transformers model that has.")
    return folder


def fetch(name: str, patterns: list[str], is_complete: Callable[[Path], bool]) -> Path:
    """A complete cached copy is used as it is, so the bot starts without a network."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
        if is_complete(folder):
            return folder
    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except Exception as error:  # the hub's client raises its transport's errors as well as its own
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelError(
            f"'{name}' is not a folder and could not be downloaded ({cause}). "
            "Check its spelling, the network and the free disk space."
        ) from None


def _missing(folder: Path, weights: bool) -> str | None:
    needed = [folder / "config.json", *(weight_files(folder) if weights else [])]
    if not ((folder / "vocab.json").is_file() and (folder / "merges.txt").is_file()):
        needed.append(folder / "tokenizer.json")
    return next((path.name for path in needed if not path.is_file()), None)
