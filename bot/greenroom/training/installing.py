"""Making a trained model a persona's own. Nothing that exists is touched until the last step, a rename."""

import os
import re
from contextlib import suppress
from pathlib import Path

from greenroom.config.document import Document
from greenroom.config.files import read_text, replace_text
from greenroom.config.writing import as_yaml
from greenroom.errors import UserError


def with_weights(path: Path, text: str, key: str, folder: Path) -> str:
    """The persona's file with `key` set. Its comments and layout stay."""
    dropped = {key, "adapter"}  # an adapter does not outlive its model
    entry = {key: Path(os.path.relpath(folder, path.parent)).as_posix()}
    newline = "\r\n" if "\r\n" in text else "\n"
    kept = re.sub(rf"(?m)^(?:{'|'.join(dropped)}) *:.*\n?", "", text)
    edited = kept + newline * (not kept.endswith("\n")) + as_yaml(entry).replace("\n", newline)
    expected = {
        name: value for name, value in (Document(str(path), text).data or {}).items() if name not in dropped
    } | entry
    with suppress(UserError):
        if (Document(str(path), edited).data or {}).keys() == expected.keys():
            return edited
    return as_yaml(expected)  # it was written in a form that takes no new line, such as JSON


def install(path: Path, new_text: str, key: str, folder: Path) -> None:
    """The file is read again, since it may have been edited during the run."""
    replace_text(path, with_weights(path, read_text(path) if path.exists() else new_text, key, folder))
