"""Keeping compiled kernels and packed weights between runs."""

import hashlib
import logging
import os
import pickletools
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.config import reload_config
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from greenroom.engine.atomic_file import replacing
from greenroom.engine.cpu import sampler, threads
from greenroom.engine.model_files import weight_files

log = logging.getLogger(__name__)


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]


@cache
def _code_version() -> str:
    here = Path(__file__).parent
    sources = [*here.glob("*.py"), *here.glob("*.txt"), here.parent / "checkpoint.py"]
    return _digest(path.read_bytes() for path in sorted(sources))


@cache
def keep_kernels(folder: Path) -> None:
    """numba writes atomically, but notices a change only in a kernel's own file. Hence a folder for each version."""
    kernels = folder / f"kernels-{_code_version()}"
    _remove_damaged_kernels(kernels)
    os.environ["NUMBA_CACHE_DIR"] = str(kernels)
    reload_config()
    entry_points: list[Any] = [threads.work, sampler.top, sampler.trim, sampler.draw]
    for entry_point in entry_points:
        with suppress(RuntimeError):  # nowhere to write, so they are compiled at each start
            entry_point.enable_caching()


def _remove_damaged_kernels(kernels: Path) -> None:
    """numba compiles a kernel again if its files are missing, but fails if a power cut has left one cut short."""
    for path in kernels.rglob("*.nb[ic]"):
        pickles = 2 if path.suffix == ".nbi" else 1  # An index starts with numba's version.
        with suppress(OSError):
            try:
                with path.open("rb") as file:
                    for _ in range(pickles):
                        list(pickletools.genops(file))
            except ValueError:
                log.warning("%s is damaged, so that kernel is compiled again.", path)
                path.unlink()


def weights_path(folder: Path, model: Path, window: int) -> Path:
    """In the Hugging Face cache a file resolves to the hash of its content; in a folder its time tells a revision."""
    files = [path.resolve() for path in (model / "config.json", *weight_files(model))]
    revision = [_code_version(), window, *((path, path.stat().st_size, path.stat().st_mtime_ns) for path in files)]
    return folder / f"{_digest([model.resolve()])}-{_digest(revision)}.int8"


def read_weights(path: Path, data: NDArray[Any]) -> bool:
    """Returns False if the file is missing or damaged. It ends with a checksum of the weights."""
    with suppress(OSError), path.open("rb") as file:
        return file.readinto(data.data) == data.nbytes and file.read() == xxh3_64_digest(data.data)
    return False


def write_weights(path: Path, data: NDArray[Any]) -> None:
    """Replaces what older revisions of the same model left."""
    model, _ = path.name.split("-")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in path.parent.glob(f"*{model}-*"):
            old.unlink()
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(data.data)
            file.write(xxh3_64_digest(data.data))
    except OSError as error:
        log.warning("The packed weights could not be saved in %s (%s), so starts will be slower.", path.parent, error)
