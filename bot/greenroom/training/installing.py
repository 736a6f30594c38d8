"""Making a trained model a persona's own. Nothing that exists is touched until the last step, a rename."""

import os
from pathlib import Path

from greenroom.config.document import Document
from greenroom.config.editing import with_entries
from greenroom.config.files import read_text, replace_text


def with_weights(path: Path, text: str, key: str, folder: Path) -> str:
    """The persona's file with `key` set. Its comments and layout stay."""
    entry = {key: Path(os.path.relpath(folder, path.parent)).as_posix()}
    # An adapter does not outlive its model.
    return with_entries(Document(str(path), text), entry, without={key, "adapter"})


def install(path: Path, new_text: str, key: str, folder: Path) -> None:
    """The file is read again, since it may have been edited during the run."""
    replace_text(path, with_weights(path, read_text(path) if path.exists() else new_text, key, folder))
