import asyncio
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import NullPool, create_engine

from greenroom.domain import ChannelRef, Message
from greenroom.errors import UserError
from greenroom.store import backups, database
from greenroom.store.files import sole_use
from greenroom.store.store import Store
from tests.discord.connecting import on_disk
from tests.processes import greenroom

KEY = "it's a long passphrase"


async def say(store, text, post=None):
    await store.turns.add(Message(ChannelRef("a"), "mira", "Mira", text, post=post), None)


async def texts_in(path, key=None):
    async with Store(path, key) as store:
        return [row["text"] for row in await store.turns.written_by("mira")]


@pytest.mark.parametrize("key", [None, KEY])
async def test_a_backup_made_during_writes_is_one_moment_and_restores(home, key):
    path, copy = home / "data/greenroom.db", home / "copy.db"
    async with Store(path, key) as store:
        await say(store, "kelp 0")
        copying, count = asyncio.create_task(asyncio.to_thread(backups.back_up, path, copy, key)), 1
        while not copying.done():
            await say(store, f"kelp {count}")
            count += 1
        await copying
        await say(store, "too late")
    assert (b"kelp" in copy.read_bytes(), copy.stat().st_mode & 0o077) == (not key, 0)
    with pytest.raises(UserError, match="exists already"):
        backups.back_up(path, copy, key)
    with pytest.raises(UserError, match="--replace"):
        backups.restore(path, copy, key, replace=False)
    backups.restore(path, copy, key, replace=True)
    restored = await texts_in(path, key)
    assert restored == [f"kelp {number}" for number in range(max(1, len(restored)))]


async def test_a_bad_backup_changes_nothing(home):
    path, copy = home / "data/greenroom.db", home / "copy.db"
    async with Store(path) as store:
        await say(store, "kelp")
    backups.back_up(path, copy, None)
    whole = copy.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:8192] + b"x" * 8192 + whole[16384:], b"notes " * 99, b""):
        copy.write_bytes(damaged)
        with pytest.raises(UserError, match=r"copy\.db"):
            backups.restore(path, copy, None, replace=True)
    assert await texts_in(path) == ["kelp"]


async def test_encrypting_keeps_search_and_erasing_and_a_wrong_key_is_named(home):
    path = home / "data/greenroom.db"
    async with Store(path) as store:
        await say(store, "I like kelp", "1")
    with pytest.raises(UserError, match="greenroom db encrypt"):
        await texts_in(path, KEY)
    (home / ".env").write_text(f'GREENROOM_DB_KEY="{KEY}"')
    assert greenroom(home, "db", "encrypt").returncode == 0
    for wrong in (None, "guess"):
        with pytest.raises(UserError, match="GREENROOM_DB_KEY must hold its key"):
            await texts_in(path, wrong)
    async with Store(path, KEY) as store:
        await say(store, "more kelp")
        assert len(await store.searching.messages("a", ["kelp"], 9, 9)) == 2
        assert b"kelp" not in on_disk(home)
        await store.erasing.delete_posts(["1"])
        await store.wiping.rebuild()
        assert len(await store.searching.messages("a", ["kelp"], 9, 9)) == 1


def test_a_second_bot_and_a_restore_are_refused_while_one_runs(home):
    path = home / "data/greenroom.db"
    database.connect(path).close()
    with sole_use(path):
        assert greenroom(home, "db", "backup", "copy.db").returncode == 0
        for arguments in (["run"], ["db", "restore", "copy.db", "--replace"]):
            assert "a bot is running on this database" in greenroom(home, *arguments, env={"DISCORD_TOKEN": "x"}).stderr


async def test_the_file_is_not_replaced_under_an_open_chat_but_a_damaged_one_is(home):
    path, copy = home / "data/greenroom.db", home / "copy.db"
    async with Store(path) as store:
        await say(store, "kelp")
        backups.back_up(path, copy, None)
        for arguments, env in ((["restore", "copy.db", "--replace"], {}), (["encrypt"], {"GREENROOM_DB_KEY": KEY})):
            assert "another program has this database open" in greenroom(home, "db", *arguments, env=env).stderr
        await say(store, "more kelp")
    assert await texts_in(path) == ["kelp", "more kelp"]
    path.write_bytes(b"damage " * 999)
    backups.restore(path, copy, None, replace=True)
    assert await texts_in(path) == ["kelp"]


async def test_a_migration_is_backed_up_until_it_has_succeeded(tmp_path, monkeypatch):
    path, safety = tmp_path / "old.db", tmp_path / "old.db.before-upgrade"
    with create_engine(f"sqlite:///{path}", poolclass=NullPool).begin() as db:
        config = database._alembic()
        config.attributes["connection"] = db
        command.upgrade(config, "0002")
        db.exec_driver_sql("INSERT INTO channels (id, reset_after) VALUES ('a', 0)")
        db.exec_driver_sql("INSERT INTO turns (channel, speaker, text, created_at) VALUES ('a', 'M', 'old kelp', 1)")
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(command, "upgrade", lambda *_: 1 / 0)
        database.connect(path)
    with closing(sqlite3.connect(safety)) as copy:
        assert copy.execute("SELECT text FROM turns").fetchall() == [("old kelp",)]
    async with Store(path) as store:
        assert [turn.text for turn in await store.searching.messages("a", ["kelp"], 9, 9)] == ["old kelp"]
    assert not safety.exists()
