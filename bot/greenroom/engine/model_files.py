"""Finding a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

log = logging.getLogger(__name__)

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
        damaged = _cut_short(Path(name), patterns)
        if damaged:
            raise ModelError(f"{damaged[0]} is cut short or damaged. Copy or download it again.")
        return Path(name)
    from huggingface_hub import hf_hub_download, snapshot_download

    cached = None
    with suppress(OSError, ValueError):
        cached = Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
    damaged = _cut_short(cached, patterns) if cached else []
    try:
        if cached:
            for path in damaged:
                log.warning("%s is cut short, so it is downloaded again.", path)
                hf_hub_download(name, path.relative_to(cached).as_posix(), revision=cached.name, force_download=True)
            with suppress(OSError, ValueError):
                if is_complete(cached):
                    return cached
        return Path(snapshot_download(name, allow_patterns=patterns))
    except Exception as error:  # The hub's client raises its transport's errors as well as its own.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        if damaged:
            problem = f"{damaged[0]} is cut short, and could not be downloaded again ({cause}). Check"
        else:
            problem = f"'{name}' is not a folder and could not be downloaded ({cause}). Check its spelling,"
        raise ModelError(f"{problem} the network and the free disk space.") from None


def _cut_short(folder: Path, patterns: list[str]) -> list[Path]:
    paths = sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})
    return [path for path in paths if not _is_whole(path)]


def _is_whole(path: Path) -> bool:
    """Both checks read only a little of the file, so they can run at every start."""
    if path.suffix == ".safetensors":
        try:
            with safe_open(path, "numpy"):  # This compares the file's size with what its header promises.
                return True
        except SafetensorError:
            return False
    if path.suffix == ".json":
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 100))
            return file.read().rstrip().endswith((b"}", b"]"))
    return True


def _missing(folder: Path, weights: bool) -> str | None:
    needed = [folder / "config.json", *(weight_files(folder) if weights else [])]
    if not ((folder / "vocab.json").is_file() and (folder / "merges.txt").is_file()):
        needed.append(folder / "tokenizer.json")
    return next((path.name for path in needed if not path.is_file()), None)
