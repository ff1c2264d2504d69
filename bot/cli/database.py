"""Backing the database up, and moving it."""

import os
from pathlib import Path
from typing import Annotated

import typer

from jamline.bot.cli.groups import app
from jamline.models.errors import UserError
from jamline.pipeline.files import is_folder


@app.command()
def backup(
    typed: Annotated[
        str, typer.Argument(metavar="[PATH]", help="A new file, or a folder for a dated one.")
    ] = ".",
) -> None:
    """Copy the database to an SQLite file. Safe while jams are running."""
    import asyncio
    from datetime import datetime

    from jamline.pipeline.store import Scope, open_store
    from jamline.pipeline.store.copying import back_up

    path = Path(typed)
    if is_folder(path) or typed.endswith(("/", os.sep)):
        path /= f"jamline-{datetime.now():%Y%m%d-%H%M%S}.db"

    async def run() -> None:
        async with open_store(create=False) as store:
            await back_up(store, path)
            count = (await store.sessions.page(Scope.host(), size=1)).total
            typer.echo(f"Backed up {store.location} to {path}. Sessions: {count}.")

    asyncio.run(run())


@app.command()
def move(
    file: Annotated[
        Path | None,
        typer.Argument(help="An SQLite database or a backup; by default, the usual one."),
    ] = None,
    to: Annotated[
        str | None, typer.Option(help="The new database's URL; by default, JAMLINE_DATABASE_URL.")
    ] = None,
) -> None:
    """Copy an SQLite database into an empty one, such as PostgreSQL. Stop the bot first."""
    import asyncio

    from jamline.pipeline.settings import Settings, sqlite_url
    from jamline.pipeline.store import copying, open_store

    settings = Settings()
    if not (file or to or settings.database_url):
        raise UserError("Set JAMLINE_DATABASE_URL to the new database, or name it with --to.")
    usual = settings.database if to else Settings(database_url=None).database

    async def run() -> None:
        async with (
            open_store(sqlite_url(file) if file else usual, create=False) as source,
            open_store(to) as target,
        ):
            rows = await copying.move(source, target)
            typer.echo(
                f"Copied {rows:,} rows to {target.location}. {source.location} is still there."
            )

    asyncio.run(run())
