import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from greenroom import packaged
from greenroom.domain import ChannelRef, Message
from greenroom.errors import StoreError, UserError
from greenroom.store.database import connect
from greenroom.store.models import Base, is_ours
from greenroom.store.store import Store


def test_migrations_build_what_the_models_describe(tmp_path):
    with connect(tmp_path / "100% new?.db") as db:
        assert compare_metadata(MigrationContext.configure(db, opts={"include_name": is_ours}), Base.metadata) == []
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
    with pytest.raises(UserError, match=r"notes\.db: file is not a database"):
        await Store(tmp_path / "notes.db").__aenter__()


def test_a_first_version_database_is_upgraded_whole(tmp_path):
    path, config = tmp_path / "old.db", Config()
    config.set_main_option("script_location", str(packaged.MIGRATIONS))
    with create_engine(f"sqlite:///{path}", poolclass=NullPool).begin() as db:
        config.attributes["connection"] = db
        command.upgrade(config, "0001")
        db.exec_driver_sql("INSERT INTO channels VALUES ('a', 'zip', NULL, 0)")
        db.exec_driver_sql("INSERT INTO turns VALUES (1, 'a', '1', NULL, 'Mira', 'hello', 0)")
    with connect(path) as db:
        assert db.exec_driver_sql("SELECT c.persona, text FROM channels c, turns").all() == [("zip", "hello")]


async def test_a_released_database_keeps_its_replies_and_what_was_left_to_do(tmp_path):
    path, config = tmp_path / "old.db", Config()
    config.set_main_option("script_location", str(packaged.MIGRATIONS))
    with create_engine(f"sqlite:///{path}", poolclass=NullPool).begin() as db:
        config.attributes["connection"] = db
        command.upgrade(config, "0003")
        db.exec_driver_sql("INSERT INTO channels (id, reset_after) VALUES ('7', 0)")
        for id, persona in enumerate([None, "brine", "brine"], 1):
            columns = "id, channel, persona, speaker, text, created_at"
            db.exec_driver_sql(f"INSERT INTO turns ({columns}) VALUES (?, '7', ?, 'M', 'kelp', 0)", (id, persona))
            db.exec_driver_sql("INSERT INTO posts VALUES (?, ?, NULL)", (f"10{id}", id))
        for id, (turn, pending) in enumerate([(2, False), (3, True), (None, True)], 1):
            values = "?, '7', 'brine', 'mira', 1, '101', ?, ?, 1, 0, NULL"
            db.exec_driver_sql(f"INSERT INTO replies VALUES ({values})", (id, turn, pending))
    async with Store(path) as store:
        assert [(await store.replies.get("7", id)).state for id in (1, 2, 3)] == ["shown", "written", "queued"]
        assert [record.id for record in await store.replies.pending()] == [2, 3]
        assert await store.posts.unchecked([1, 2, 3], since=1) == {"101": 1, "102": 2, "103": 3}
        assert [turn.id for turn in await store.searching.messages("7", ["kelp"], 9, 9)] == [1]


async def add(store, text, post=None):
    return (await store.turns.add(Message(ChannelRef("a"), "1", "Mira", text, post=post), None))[0]


async def test_a_reset_deletes_nothing(store):
    await add(store, "old", "7")
    await store.channels.reset(ChannelRef("a"), 0)
    new = await add(store, "new", "8")
    assert (await store.turns.history(new.id, "brine", 100)).turns == [new]
    assert (await store.turns.of_post("7")).text == "old"


async def test_an_error_does_not_quote_the_message(store):
    with pytest.raises(StoreError) as error:
        await store.turns.add(Message(ChannelRef("a"), "1", None, "a private matter"), None)
    assert "private" not in str(error.value)


async def test_reading_history_takes_the_same_work_however_much_is_stored(store):
    """Counts SQLite's instructions, which unlike time do not depend on the machine."""

    def fill(count):
        with store.queue.db.begin():
            store.queue.db.exec_driver_sql(
                f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) "
                "INSERT INTO turns (channel, speaker, text, created_at) SELECT iif(i % 2, 'a', 'b'), 'M', i, 0 FROM n"
            )

    async def instructions():
        trigger = await add(store, "hello")
        ticks, raw = [], store.queue.db.connection.driver_connection
        await store.queue.run(lambda: raw.set_progress_handler(lambda: ticks.append(1), 10))
        assert len((await store.turns.history(trigger.id, "brine", 342))[1]) == 343
        await store.queue.run(lambda: raw.set_progress_handler(None, 0))
        return len(ticks)

    for channel in "ab":
        await store.channels.configure(ChannelRef(channel))
    await store.queue.run(lambda: fill(1000))
    with_a_thousand = await instructions()
    await store.queue.run(lambda: fill(1_000_000))
    assert await instructions() <= with_a_thousand * 1.02


async def test_checking_and_forgetting_take_the_same_work_however_much_else_is_stored(store):
    def fill(count):
        with store.queue.db.begin():
            for statement in (
                f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) "
                "INSERT INTO turns (channel, persona, speaker, text, created_at) SELECT 'b', 'zip', 'Z', i, 0 FROM n",
                "INSERT OR IGNORE INTO posts (id, turn) SELECT 'p' || id, id FROM turns WHERE channel = 'b'",
                "INSERT INTO replies (channel, persona, asker, turn, pending, attempts, asked_at) "
                "SELECT 'b', 'zip', 'omar', id, 0, 1, 0 FROM turns WHERE channel = 'b'",
            ):
                store.queue.db.exec_driver_sql(statement)

    async def instructions(count):
        await store.queue.run(lambda: fill(count))
        turn = await add(store, "hello", post=str(count))
        ticks, raw = [], store.queue.db.connection.driver_connection
        await store.queue.run(lambda: raw.set_progress_handler(lambda: ticks.append(1), 10))
        assert await store.posts.all_checked_from("a", turn.id, since=1)
        assert await store.posts.unchecked(range(turn.id - 50, turn.id), since=1)
        assert await store.posts.stalest(since=1, skipped=[])
        assert await store.posts.unread_after("a") == str(count)
        assert await store.erasing.forget_person_batch("1", at=0) == [turn.id]
        await store.queue.run(lambda: raw.set_progress_handler(None, 0))
        return len(ticks)

    await store.channels.configure(ChannelRef("b"))
    with_few = await instructions(200)
    assert await instructions(20_000) <= with_few * 1.5
