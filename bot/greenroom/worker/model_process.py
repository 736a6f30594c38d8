"""The language model's process: `python -m greenroom.worker.model_process MODEL OPTIONS-AS-JSON`."""

import gc
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import psutil
from platformdirs import user_cache_path

from greenroom.engine.model_files import locate
from greenroom.worker import process
from greenroom.worker.messages import Loading


def load_model(send: process.Send) -> tuple[process.Server, str]:
    name, options = sys.argv[1:]
    folder = locate(name, weights=True)
    send(Loading())
    # The reviewer's libraries, which numba and transformers would load just because they are installed.
    sys.modules.update(cast(Any, {"scipy": None, "sklearn": None}))
    gc.disable()  # loading makes a million objects that stay, and collections would only walk them again and again
    from greenroom.engine.load import Machine, Options, load

    loaded = load(folder, Options(**json.loads(options)), Machine(free_memory(), user_cache_path("greenroom", False)))
    gc.freeze()
    gc.enable()
    return loaded


def free_memory() -> int:
    """A container's limit counts too, and psutil does not see it."""
    with suppress(OSError, ValueError):
        return min(psutil.virtual_memory().available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return psutil.virtual_memory().available


if __name__ == "__main__":
    process.main(load_model)
