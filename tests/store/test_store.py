import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from greenroom.errors import UserError
from greenroom.store.database import connect
from greenroom.store.models import Base
from greenroom.store.store import Store, StoreError


def test_migrations_build_what_the_models_describe(tmp_path):
    with connect(tmp_path / "100% new?.db") as db:
        assert compare_metadata(MigrationContext.configure(db), Base.metadata) == []
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('9999')", "newer Greenroom"),
        ("CREATE TABLE recipes (name)", "another program"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, script, advice):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    before = path.read_bytes()
    with pytest.raises(UserError, match=advice):
        connect(path)
    assert path.read_bytes() == before


async def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "notes.db").write_text("shopping list\n" * 100)
    with pytest.raises(StoreError, match=r"notes\.db: file is not a database"):
        await Store(tmp_path / "notes.db").__aenter__()


async def test_a_reset_deletes_nothing(store):
    await store.add_message("a", "1", "Mira", "old", "7", opens=True)
    await store.reset("a")
    new = await store.add_message("a", "1", "Mira", "new", "8", opens=True)
    assert await store.history(new, "brine", 100) == (0, [new])
    assert (await store.turn_of("7")).text == "old"


async def test_an_error_does_not_quote_the_message(store):
    with pytest.raises(StoreError) as error:
        await store.add_reply("no such channel", "brine", "Brine", "a private matter")
    assert "private" not in str(error.value)


async def test_reading_history_takes_the_same_work_however_much_is_stored(store):
    """Counts SQLite's instructions, which unlike time do not depend on the machine."""

    def fill(count):
        with store.db.begin():
            store.db.exec_driver_sql(
                f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) "
                "INSERT INTO turns (channel, speaker, text, created_at) SELECT iif(i % 2, 'a', 'b'), 'M', i, 0 FROM n"
            )

    async def instructions():
        trigger = await store.add_message("a", "1", "Mira", "hello", None, opens=True)
        ticks, raw = [], store.db.connection.driver_connection
        await store.on_thread(lambda: raw.set_progress_handler(lambda: ticks.append(1), 10))
        assert len((await store.history(trigger, "brine", 342))[1]) == 343
        await store.on_thread(lambda: raw.set_progress_handler(None, 0))
        return len(ticks)

    for channel in "ab":
        await store.configure(channel, persona=None)
    await store.on_thread(lambda: fill(1000))
    with_a_thousand = await instructions()
    await store.on_thread(lambda: fill(1_000_000))
    assert await instructions() <= with_a_thousand * 1.02
