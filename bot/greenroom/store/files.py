"""The database as a file: opening it with or without a key, and copying it whole."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from greenroom.config.credentials import DATABASE_KEY
from greenroom.engine.atomic_file import remove_drafts, replacing
from greenroom.errors import UserError
from greenroom.extras import require_extra

LOCK_SECONDS = 2  # that a write waits for another program
PLAIN_HEADER = b"SQLite format 3\0"


def driver(key: str | None) -> Any:
    if not key:
        return sqlite3
    require_extra("encryption", DATABASE_KEY)
    from sqlcipher3 import dbapi2

    return dbapi2


def open_raw(path: Path, mode: str, key: str | None) -> Any:
    module = driver(key)
    connection = module.connect(
        f"{path.absolute().as_uri()}?mode={mode}", uri=True, isolation_level=None, timeout=LOCK_SECONDS
    )
    if key:
        connection.execute("PRAGMA key = '{}'".format(key.replace("'", "''")))  # a pragma takes no parameters
        connection.execute("PRAGMA cipher_log_level = NONE")
    return connection


def check_key(path: Path, key: str | None) -> None:
    """Says which of file and key is wrong, where SQLite would only say that it is not a database."""
    try:
        with closing(open_raw(path, "ro", key)) as db:
            db.execute("SELECT count(*) FROM sqlite_master")
    except driver(key).Error as error:
        if "not a database" not in str(error):
            raise UserError(f"{path}: {error}. Check the file, its folder's permissions and the disk.") from None
        advice = f"If it is encrypted, {DATABASE_KEY} must hold its key."
        with path.open("rb") as file:
            if key and file.read(len(PLAIN_HEADER)) == PLAIN_HEADER:
                advice = f"{DATABASE_KEY} is set, but this file is not encrypted. Run `greenroom db encrypt`."
        raise UserError(f"{path}: {error}. {advice}") from None


def make_private(path: Path) -> None:
    """The folder too, unless it also holds files that are not ours."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    entries = list(path.parent.iterdir())
    ours = [entry for entry in entries if entry.name in (path.name + end for end in ("", "-wal", "-shm", ".lock"))]
    with suppress(PermissionError):  # a volume that belongs to someone else
        for file in ours:
            file.chmod(0o600)
        if ours == entries:
            path.parent.chmod(0o700)


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    """The system lets go of the lock however the process ends."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(f"{path.resolve()}.lock", mode=0o600, blocking=False).acquire()
    except Timeout:
        raise UserError(
            f"{path}: a bot is running on this database. Stop it first, or set another `database`."
        ) from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the folder's permissions.") from None
    with lock:
        yield


def snapshot(path: Path, target: Path, key: str | None, new_key: str | None = None) -> None:
    """A copy of one moment, even while the bot writes. It has no free pages, and appears only when it is whole."""
    module = driver(key or new_key)
    try:
        remove_drafts(target)  # They would hold messages that people may go on to erase.
        with replacing(target) as draft:
            if new_key:
                with closing(module.connect(path, isolation_level=None)) as db:
                    db.execute("ATTACH DATABASE ? AS copy KEY ?", (str(draft), new_key))
                    db.execute("SELECT sqlcipher_export('copy')")
                    db.execute("PRAGMA copy.user_version = 1")  # See `mark_rebuild_due`.
            else:
                with closing(open_raw(path, "ro", key)) as db:
                    db.execute("VACUUM INTO ?", (str(draft),))
    except (OSError, module.Error) as error:
        raise UserError(f"{target}: the copy failed ({error}). Check the folder and the free space.") from None
