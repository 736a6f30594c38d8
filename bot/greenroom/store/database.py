"""Connecting to the SQLite file and bringing its schema up to date."""

from functools import cache
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, NullPool, create_engine, event, inspect

from greenroom import packaged
from greenroom.errors import UserError
from greenroom.store.files import check_key, driver, make_private, open_raw, snapshot

PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")


def connect(path: Path, key: str | None = None) -> Connection:
    revision = None
    if path.exists():
        check_key(path, key)
        revision = revision_of(path, key)
    make_private(path)
    engine = _engine(path, "rw", key)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    connection, safety = engine.connect(), path.with_name(f"{path.name}.before-upgrade")
    if revision != _revisions()[0]:
        if revision:
            snapshot(path, safety, key)
        with connection.begin():
            # Python's driver begins no transaction for a schema change, so a killed migration would be left half done.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config = _alembic()
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    safety.unlink(missing_ok=True)  # it holds messages that people may go on to erase
    return connection


def revision_of(path: Path, key: str | None) -> str | None:
    """None if the file is empty. Raises UserError if it is not one that this release can use."""
    with _engine(path, "ro", key).connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
        if not revision and inspect(connection).get_table_names():
            raise UserError(f"{path}: this database belongs to another program. Set `database` to another file.")
    if revision and revision not in _revisions():
        raise UserError(f"{path}: a newer Greenroom wrote this database, so it was left as it is. Upgrade Greenroom.")
    return revision


def _alembic() -> Config:
    config = Config()
    config.set_main_option("script_location", str(packaged.MIGRATIONS).replace("%", "%%"))
    return config


@cache
def _revisions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_alembic()).walk_revisions()]


def _engine(path: Path, mode: str, key: str | None) -> Engine:
    return create_engine(
        "sqlite://",
        module=driver(key),
        creator=lambda: open_raw(path, mode, key),
        poolclass=NullPool,
        hide_parameters=True,  # or an error would copy people's messages into the log
    )
