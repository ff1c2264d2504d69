"""Backs a database up, or moves it into another."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from jamline.models.errors import UserError
from jamline.pipeline.files import create_private_file, make_private_folder
from jamline.pipeline.settings import sqlite_url
from jamline.pipeline.store import Store, open_store
from jamline.pipeline.store.tables import metadata, notes

_BATCH = 5000


async def back_up(store: Store, path: Path) -> None:
    """Writes one moment's state as an SQLite file, while jams go on. It appears only when whole."""
    if os.path.lexists(path):
        raise UserError(f"{path} exists already: choose a new name for the backup.")
    try:
        make_private_folder(path.parent)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".jamline-") as folder:
            draft = Path(folder).absolute() / "backup.db"
            if store.database.file:
                create_private_file(draft).close()
                async with store.database.reading() as connection:
                    await connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            else:
                async with open_store(sqlite_url(draft)) as backup:
                    await _copy_rows(store, backup)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.rename(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


async def move(source: Store, target: Store) -> int:
    """Copies everything into an empty database, all or nothing, and returns how many rows."""
    if source.database.url == target.database.url:
        raise UserError("That is the same database: name the new one with --to.")
    rows = await _copy_rows(source, target)
    old, new = source.recordings.folder, target.recordings.folder
    if old.is_dir() and old.resolve() != new.resolve():
        try:
            make_private_folder(new)
            await asyncio.to_thread(shutil.copytree, old, new, dirs_exist_ok=True)
        except OSError:
            raise UserError(
                f"The database is moved, but not its audio: copy {old} to {new}."
            ) from None
    return rows


async def _copy_rows(source: Store, target: Store) -> int:
    copied = 0
    async with source.database.snapshot() as old, target.database.writing() as new:
        await new.execute(notes.delete())  # a bot that was only started there leaves some
        for table in metadata.sorted_tables:
            if (await new.execute(table.select().limit(1))).first():
                raise UserError(f"{target.location} holds data already: move into an empty one.")
        for table in metadata.sorted_tables:
            async with old.stream(table.select()) as rows:
                async for batch in rows.mappings().partitions(_BATCH):
                    await new.execute(table.insert(), [dict(row) for row in batch])
                    copied += len(batch)
            if table.autoincrement_column is not None:
                await _continue_numbering(new, table, await _last_number(old, table))
    return copied


async def _last_number(connection: AsyncConnection, table: sa.Table) -> int | None:
    """The last id ever given out, which may belong to a deleted row."""
    query = {
        "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :table",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))",
    }[connection.dialect.name]
    last: int | None = await connection.scalar(sa.text(query), {"table": table.name})
    return last


async def _continue_numbering(
    connection: AsyncConnection, table: sa.Table, last: int | None
) -> None:
    statements = {
        "sqlite": [
            "DELETE FROM sqlite_sequence WHERE name = :table",
            "INSERT INTO sqlite_sequence VALUES (:table, :last)",
        ],
        "postgresql": ["SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"],
    }[connection.dialect.name]
    for statement in statements if last else []:
        await connection.execute(sa.text(statement), {"table": table.name, "last": last})
