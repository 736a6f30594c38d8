"""The package's one way to replace a file. It lives here because the engine needs it, and may import nothing else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty, private file beside `path`, which takes its place if the block ends without an error.

    So neither a crash nor another process ever finds half a file.
    """
    descriptor, name = mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".new")
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(path: Path) -> None:
    """Removes what a process left behind that was killed while it replaced this file."""
    for sibling in path.parent.iterdir():
        if sibling.name.startswith(f".{path.name}.") and sibling.suffix == ".new":
            sibling.unlink()
