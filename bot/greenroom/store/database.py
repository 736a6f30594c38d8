"""Opening the SQLite file and bringing its schema up to date."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, NullPool, create_engine, event, inspect

from greenroom import packaged
from greenroom.errors import UserError

PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
LOCK_SECONDS = 2  # that a write waits for another program


def connect(path: Path) -> Connection:
    config = Config()
    config.set_main_option("script_location", str(packaged.MIGRATIONS).replace("%", "%%"))
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    revision = _revision(path) if path.exists() else None
    if revision and revision not in known:
        raise UserError(f"{path}: a newer Greenroom wrote this database, so it was left as it is. Upgrade Greenroom.")

    _make_private(path)
    engine = _engine(path, "rw")

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    connection = engine.connect()
    if revision != known[0]:
        with connection.begin():
            # Python's driver begins no transaction for a schema change, so a killed migration would be left half done.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    return connection


def _make_private(path: Path) -> None:
    """The folder too, unless it also holds files that are not ours."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    entries = list(path.parent.iterdir())
    ours = [entry for entry in entries if entry.name.removesuffix("-wal").removesuffix("-shm") == path.name]
    with suppress(PermissionError):  # a volume that belongs to someone else
        for file in ours:
            file.chmod(0o600)
        if ours == entries:
            path.parent.chmod(0o700)


def _revision(path: Path) -> str | None:
    with _engine(path, "ro").connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
        if not revision and inspect(connection).get_table_names():
            raise UserError(f"{path}: this database belongs to another program. Set `database` to another file.")
        return revision


def _engine(path: Path, mode: str) -> Engine:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(uri, uri=True, isolation_level=None, timeout=LOCK_SECONDS),
        poolclass=NullPool,
        hide_parameters=True,  # or an error would copy people's messages into the log
    )
