"""Reading the text files that people save."""

from pathlib import Path

import chardet

from greenroom.errors import UserError

MAX_BYTES = 2_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path}: the file is over the limit of {MAX_BYTES // 10**6} MB. Shorten it.")
        return data.decode(chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "utf-8")
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not a text file. Save it as UTF-8.") from None
