"""Creates a database, or brings it up to date."""

import contextlib
from collections.abc import Iterator

import sqlalchemy as sa

from jamline.models.errors import UserError
from jamline.pipeline.files import create_private_file
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.tables import REVISION

_MIGRATION_LOCK = 0x6A616D  # any number that all of jamline's processes share


async def migrate(database: Database) -> None:
    if database.file:  # SQLite gives its side files the permissions of this one
        with database.reporting_faults(), contextlib.suppress(FileExistsError):
            create_private_file(database.file).close()
    async with database.reading() as connection:
        if await connection.run_sync(_revision) != REVISION:
            await connection.run_sync(_upgrade)


def _revision(connection: sa.Connection) -> str | None:
    """Read directly, since importing Alembic would slow every command."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config, util

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "jamline.migrations:.")
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise UserError(
            "This database belongs to a newer jamline or to another program: upgrade jamline, or"
            " point JAMLINE_DATABASE_URL elsewhere."
        ) from None


@contextlib.contextmanager
def exclusively(connection: sa.Connection) -> Iterator[None]:
    """One transaction for all migrations, which other processes wait for."""
    try:
        if connection.dialect.name == "sqlite":
            # Batch mode drops each table that it rebuilds, and the drop must not cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        yield
        connection.commit()
    finally:
        connection.invalidate()  # so that it is not reused with its foreign keys off
