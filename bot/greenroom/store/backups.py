"""What `greenroom db` does."""

from contextlib import closing
from pathlib import Path

from greenroom.config.credentials import DATABASE_KEY
from greenroom.errors import UserError
from greenroom.store.database import revision_of
from greenroom.store.files import check_key, driver, make_private, open_raw, snapshot, sole_use


def back_up(path: Path, target: Path, key: str | None) -> None:
    _require_ours(path, key)
    if target.exists():
        raise UserError(f"{target} exists already, and was left as it is. Choose another name.")
    snapshot(path, target, key)
    with closing(open_raw(target, "rw", key)) as copy:  # the live index may still hold erased words
        if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'turn_words'").fetchall():
            copy.execute("PRAGMA secure_delete = ON")
            copy.execute("INSERT INTO turn_words (turn_words) VALUES ('optimize')")


def restore(path: Path, source: Path, key: str | None, *, replace: bool) -> None:
    _require_ours(source, key)
    with sole_use(path):
        if path.exists() and not replace:
            raise UserError(f"{path} exists already. Back it up if you want it, and add --replace.")
        try:
            with closing(open_raw(source, "ro", key)) as db:
                verdict = db.execute("PRAGMA quick_check").fetchone()[0]
        except driver(key).Error as error:
            verdict = str(error)
        if verdict != "ok":
            raise UserError(f"{source} is damaged, so nothing was changed. Use another backup.")
        _swap(path, source, key, None)


def encrypt(path: Path, key: str | None) -> None:
    if not key:
        raise UserError(f"Set {DATABASE_KEY} to a long random passphrase first, in the environment or in .env.")
    _require_ours(path, None)
    with sole_use(path):
        _swap(path, path, None, key)


def _swap(path: Path, source: Path, key: str | None, new_key: str | None) -> None:
    _require_closed(path, key)
    ready = path.with_name(f".{path.name}.ready")
    snapshot(source, ready, key, new_key)
    for ending in ("-wal", "-shm"):  # SQLite would apply the old file's log to the new one
        path.with_name(path.name + ending).unlink(missing_ok=True)
    ready.replace(path)
    make_private(path)


def _require_closed(path: Path, key: str | None) -> None:
    """A chat or a program that has it open would go on writing to the replaced file, where nobody reads."""
    try:
        with closing(open_raw(path, "rw", key)) as db:
            db.execute("PRAGMA journal_mode = DELETE")  # which SQLite only allows to the last connection
    except driver(key).Error as error:
        if "locked" in str(error):  # a file that is missing or damaged may be replaced
            raise UserError(f"{path}: another program has this database open. Stop it first.") from None


def _require_ours(path: Path, key: str | None) -> None:
    if not path.is_file():
        raise UserError(f"{path}: there is no such file. Check the path.")
    check_key(path, key)
    if not revision_of(path, key):
        raise UserError(f"{path}: this holds nothing of Greenroom's.")
