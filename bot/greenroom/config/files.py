"""Reading the files that people save."""

import os
from pathlib import Path

import chardet

from greenroom.errors import UserError

MAX_BYTES = 2_000_000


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
    draft = target.with_name(f".{target.name}.new")
    with draft.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        draft.chmod(target.stat().st_mode)
    draft.replace(target)
