"""Reading the files that people save."""

import os
import shutil
from pathlib import Path

import chardet

from greenroom.engine.atomic_file import replacing
from greenroom.errors import UserError

MAX_BYTES = 2_000_000


def expand_home(path: str) -> Path:
    """As in a shell, `~name` stays as it is if there is no such user. `Path.expanduser` would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path) -> str:
    return as_text(path, read_bytes(path, MAX_BYTES))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None
    if len(data) > limit:
        raise UserError(f"{path}: the file is over the limit of {limit // 10**6} MB. Make it smaller.")
    return data


def as_text(path: Path, data: bytes) -> str:
    try:
        guess = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
        return data.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not a text file. Save it as UTF-8.") from None


def replace_text(path: Path, text: str) -> None:
    """All at once, so that neither a crash nor a running bot finds half a file."""
    target = path.resolve()
    with replacing(target) as draft:
        draft.write_bytes(text.encode())
        if target.exists():
            shutil.copymode(target, draft)
        else:
            draft.chmod(0o644)
