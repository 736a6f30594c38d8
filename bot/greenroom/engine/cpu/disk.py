"""Keeping compiled kernels and packed weights between runs."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.config import reload_config
from numpy.typing import NDArray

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
    os.environ["NUMBA_CACHE_DIR"] = str(folder / f"kernels-{_code_version()}")
    reload_config()
    entry_points: list[Any] = [threads.work, sampler.top, sampler.trim, sampler.draw]
    for entry_point in entry_points:
        with suppress(RuntimeError):  # nowhere to write, so they are compiled at each start
            entry_point.enable_caching()


def weights_path(folder: Path, model: Path, window: int) -> Path:
    """In the Hugging Face cache a file resolves to the hash of its content; in a folder its time tells a revision."""
    files = [path.resolve() for path in (model / "config.json", *weight_files(model))]
    revision = [_code_version(), window, *((path, path.stat().st_size, path.stat().st_mtime_ns) for path in files)]
    return folder / f"{_digest([model.resolve()])}-{_digest(revision)}.int8"


def read_weights(path: Path, data: NDArray[Any]) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.readinto(data.data) == data.nbytes
    return False


def write_weights(path: Path, data: NDArray[Any]) -> None:
    """Replaces what older revisions of the same model left."""
    model, _ = path.name.split("-")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in path.parent.glob(f"{model}-*"):
            old.unlink()
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f"{model}-", delete=False) as file:
            file.write(data.data)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
    except OSError as error:
        log.warning("The packed weights could not be saved in %s (%s), so starts will be slower.", path.parent, error)
