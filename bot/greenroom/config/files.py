"""Reading the files that people save."""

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
        return data.decode(chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not a text file. Save it as UTF-8.") from None
