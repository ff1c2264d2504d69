import asyncio
import contextlib
import os
import re
import sqlite3
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from jamline.models.errors import UserError
from jamline.pipeline.store import (
    LineFilter,
    Scope,
    StoreUnavailable,
    Which,
    database,
    open_store,
    tables,
)
from jamline.pipeline.store.copying import back_up, move
from tests.sessions import (
    CHAT,
    SERVER,
    VOICE,
    dump,
    full_session,
    music,
    play,
    start,
    texts,
    written,
)


async def test_the_migrations_build_the_tables_and_can_be_undone(store):
    def differences(connection):
        context = MigrationContext.configure(connection)
        return context.get_current_revision(), compare_metadata(context, tables.metadata)

    def undo(connection):
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "jamline.migrations:.")
        command.downgrade(settings, "base")

    async with store.database.reading() as connection:
        assert await connection.run_sync(differences) == (tables.REVISION, [])
        await connection.run_sync(undo)
    async with store.database.reading() as connection:
        assert await connection.run_sync(lambda sync: sa.inspect(sync).get_table_names()) == [
            "alembic_version"
        ]


async def test_a_newer_database_is_refused(store, database_url):
    await store.database.change(sa.text("UPDATE alembic_version SET version_num = 'later'"))
    with pytest.raises(UserError, match="newer jamline"):
        await open_store(database_url).__aenter__()


@pytest.mark.skipif(os.name != "posix", reason="permission bits")
async def test_the_default_files_are_the_owners_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("JAMLINE_DATA_DIR", str(tmp_path / "my data 100%"))
    async with open_store() as store:
        await full_session(store)
        await back_up(store, tmp_path / "copy.db")
        modes = {path.name: path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")}
    assert {"my data 100%", "jamline.db", "jamline.db-wal", "copy.db"} < modes.keys()
    assert set(modes.values()) == {0}


async def test_urls_work_as_hosts_write_them(postgres_url, sqlite_url):
    for url in [
        sqlite_url.replace("sqlite", "sqlite+aiosqlite", 1),
        postgres_url.replace("postgresql", "postgres") + "?sslmode=disable",
        postgres_url.replace("postgresql", "postgresql+psycopg2").replace("jam@", "jam:p%40ss@"),
    ]:
        async with open_store(url) as store:
            await store.ping()
            assert "p%40ss" not in store.location


@pytest.mark.parametrize(
    "url", ["jamline.db", "mysql://jam:hunter2@localhost/x", "sqlite://", "sqlite://a.db"]
)
async def test_a_bad_url_gets_a_sentence(url):
    with pytest.raises(UserError, match=r"^Write the database's URL like"):
        await open_store(url).__aenter__()


async def test_a_file_that_is_no_database_is_left_alone(tmp_path, sqlite_url):
    (tmp_path / "jamline.db").write_text("my lyrics " * 100)
    with pytest.raises(StoreUnavailable, match="not a database"):
        await open_store(sqlite_url).__aenter__()
    assert (tmp_path / "jamline.db").read_text() == "my lyrics " * 100


async def test_a_locked_database_can_be_read_and_tried_again(sqlite_url, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    async with open_store(sqlite_url) as store:
        session = await start(store)
        with contextlib.closing(sqlite3.connect(store.database.file)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreUnavailable, match="locked"):
                await play(store, session, "waiting")
            assert await store.lines.of(session) == []
        assert texts(await play(store, session, "waiting")) == ["waiting"]


async def test_a_full_database_keeps_no_half_of_a_clip(sqlite_url):
    async with open_store(sqlite_url) as store:
        session = await start(store)
        clip = written(*(f"a long enough line, number {number}" for number in range(500)))
        await store.database.values(sa.text("PRAGMA max_page_count=1"))
        with pytest.raises(StoreUnavailable, match="full"):
            await store.lines.add_clip(session, 0, 10, music(), clip)
        assert await store.clips.of(session) == []
        await store.database.values(sa.text("PRAGMA max_page_count=100000"))
        await store.lines.add_clip(session, 0, 10, music(), clip)
        assert len(await store.lines.of(session, LineFilter(Which.ALL))) == 500


async def test_postgresql_may_go_away_and_come_back(postgres, postgres_url):
    async with open_store(postgres_url) as store:
        session = await start(store)
        postgres.stop()
        try:
            with pytest.raises(StoreUnavailable):
                await play(store, session, "waiting")
        finally:
            postgres.start()
        assert texts(await play(store, session, "waiting")) == ["waiting"]
    with pytest.raises(StoreUnavailable, match="does not exist"):
        await open_store(postgres.url("absent")).__aenter__()


async def test_a_cancelled_write_holds_no_lock(store, session):
    for turns in range(1, 12):
        task = asyncio.create_task(play(store, session, f"line {turns}", first=turns))
        await asyncio.sleep(turns / 2000)
        task.cancel()
        await asyncio.wait([task])
        await play(store, session, f"line {turns}", first=turns)
    assert len(await store.lines.of(session, LineFilter(Which.ALL))) == 22


async def test_moving_and_backing_up_keep_every_row(sqlite_url, postgres_url, tmp_path):
    async with open_store(sqlite_url) as old, open_store(postgres_url) as new:
        session = await full_session(old)
        deleted = await start(old)
        await old.sessions.delete(deleted)
        await old.servers.update(SERVER, swearing=True)
        await move(old, new)

        assert await dump(new) == await dump(old)
        assert new.recordings.has(session)
        with pytest.raises(UserError, match="holds data already"):
            await move(old, new)
        assert (await full_session(new)).id > deleted.id
        for name, store in {"old.db": old, "new.db": new}.items():
            await back_up(store, tmp_path / name)
            async with open_store(f"sqlite:///{tmp_path / name}") as backup:
                assert await dump(backup) == await dump(store)
            with pytest.raises(UserError, match="exists already"):
                await back_up(store, tmp_path / name)


async def test_the_usual_reads_never_touch_unshown_lines(sqlite_url):
    """What keeps them quick with millions of candidates."""
    async with open_store(sqlite_url) as store:
        session = await start(store)
        await store.votes.add((await play(store, session, "night"))[0], 1)
        statements = []
        sa.event.listen(
            store.database.engine.sync_engine,
            "before_cursor_execute",
            lambda *call: statements.append(call[2:4]),
        )
        for scope in (Scope.member(SERVER, [VOICE, CHAT]), Scope.host()):
            await store.sessions.page(scope)
            await store.lines.top(scope)
            await store.lines.search(scope, "night")
            await store.lines.by_message(scope, 1)
        for read in (store.lines.page, store.lines.liked, store.lines.best):
            await read(session)
        with contextlib.closing(sqlite3.connect(store.database.file)) as plain:
            steps = [
                row[3]
                for sql, values in statements
                for row in plain.execute(f"EXPLAIN QUERY PLAN {sql}", values)
            ]
    on_lines = {re.search(r"ix_\w+|$", step)[0] for step in steps if " lines" in step}
    assert on_lines == {"ix_lines_shown", "ix_lines_voted", "ix_lines_message"}


@pytest.mark.parametrize("name", ["50%25 off", "~jams", *["what now?"] * (os.name == "posix")])
async def test_the_database_is_in_the_data_folder_whatever_its_name(name, monkeypatch):
    monkeypatch.setenv("JAMLINE_DATA_DIR", name)
    async with open_store() as store:
        assert store.database.file.parts[-2:] == (name, "jamline.db")


async def test_the_audio_folder_may_begin_at_home(monkeypatch):
    monkeypatch.setenv("JAMLINE_RECORDINGS_DIR", "~/mixes")
    async with open_store() as store:
        assert store.recordings.folder == Path.home() / "mixes"


async def test_sqlalchemys_spelling_of_the_tls_option_holds(postgres_url):
    url = postgres_url.replace("postgresql", "postgresql+asyncpg", 1)
    async with open_store(f"{url}?ssl=prefer") as store:
        await store.ping()
    with pytest.raises(StoreUnavailable, match="rejected SSL"):
        await open_store(f"{url}?ssl=require").__aenter__()


def test_an_at_sign_in_a_password_is_explained():
    with pytest.raises(UserError, match="%40"):
        database.database_url("postgresql://jam:p@ss@localhost/jam")
    assert database.database_url("postgresql://jam@cloud:p%40ss@localhost/jam").password == "p@ss"
