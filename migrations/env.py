"""Run by `open_store` on its own connection, or by `alembic` on JAMLINE_DATABASE_URL."""

import asyncio

import sqlalchemy as sa
from alembic import context

from jamline.pipeline.settings import Settings
from jamline.pipeline.store.database import Database, database_url
from jamline.pipeline.store.schema import exclusively
from jamline.pipeline.store.tables import metadata


def run(connection: sa.Connection) -> None:
    with exclusively(connection):
        context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
        context.run_migrations()


async def connect_and_run() -> None:
    database = Database(database_url(Settings().database))
    async with database.reading() as connection:
        await connection.run_sync(run)
    await database.engine.dispose()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    asyncio.run(connect_and_run())
