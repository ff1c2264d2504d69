"""Connections and transactions, alike on SQLite and PostgreSQL."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from jamline.models.errors import UserError
from jamline.models.options import from_home
from jamline.pipeline.store.errors import StoreUnavailable

WAIT_SECONDS = 5  # for a lock or a connection
_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgresql": "postgresql+asyncpg",
    "postgres": "postgresql+asyncpg",
}
_BAD_URL = (
    "Write the database's URL like sqlite:///jamline.db or postgresql://user:password@host/jamline."
)
# No retry would mend these, so they are left as they are.
_FAULTS_OF_OURS = (sa.exc.IntegrityError, sa.exc.DataError)


def database_url(text: str) -> sa.URL:
    """The URL with its async driver named and, for SQLite, an absolute path."""
    try:
        url = sa.make_url(text.strip())
        url = url.set(drivername=_DRIVERS[url.get_backend_name().lower()])
    except (sa.exc.ArgumentError, KeyError, ValueError):
        raise UserError(_BAD_URL) from None
    if url.get_backend_name() == "postgresql":
        if "@" in f"{url.host}{url.database}":
            raise UserError("In the database's URL, write each @ of the password as %40.")
        if mode := url.query.get("ssl"):  # SQLAlchemy's name, with asyncpg, for libpq's sslmode
            url = url.difference_update_query(["ssl"]).update_query_dict({"sslmode": str(mode)})
        return url
    if url.database in (None, "", ":memory:") or url.host:
        raise UserError(_BAD_URL)
    return url.set(database=str(from_home(Path(str(url.database))).resolve()))


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.file = Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
        self.engine = _sqlite_engine(url) if self.file else _postgresql_engine(url)
        # SQLite has one writer at a time, and makes the others poll; a queue is fairer and faster.
        self._turn = asyncio.Lock() if self.file else contextlib.nullcontext()

    @contextlib.asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        with self.reporting_faults():
            async with self.engine.connect() as connection:
                yield connection

    @contextlib.asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        """One transaction, committed when the block ends."""
        async with self._turn, self.reading() as connection:
            if self.file:  # a reader that turns writer later would fail without waiting
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            await connection.commit()

    @contextlib.asynccontextmanager
    async def snapshot(self) -> AsyncIterator[AsyncConnection]:
        """Reads that all see the same moment, and hold up no writer."""
        async with self.reading() as connection:
            await connection.exec_driver_sql(
                "BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    async def rows(self, query: sa.Executable) -> list[sa.RowMapping]:
        async with self.reading() as connection:
            return list((await connection.execute(query)).mappings())

    async def values(self, query: sa.Executable) -> list[Any]:
        async with self.reading() as connection:
            return list(await connection.scalars(query))

    async def change(self, statement: sa.Executable) -> int:
        """Returns how many rows changed."""
        async with self.writing() as connection:
            return (await connection.execute(statement)).rowcount

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that takes ON CONFLICT."""
        return sqlite.insert(table) if self.file else postgresql.insert(table)

    @contextlib.contextmanager
    def reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS_OF_OURS:
            raise
        except Exception as error:
            # While connecting, asyncpg's errors and the socket's arrive unwrapped.
            from_driver = type(error).__module__.partition(".")[0] in ("asyncpg", "sqlite3")
            if not from_driver and not isinstance(
                error, sa.exc.DBAPIError | sa.exc.TimeoutError | OSError
            ):
                raise
            cause = getattr(error, "orig", error)
            reason = getattr(cause, "strerror", None) or str(cause).partition("\n")[0]
            raise StoreUnavailable(
                f"The database is not available ({reason or 'it did not answer in time'}): try"
                " again, and if this lasts, have the host check the database and its disk."
            ) from error


def _sqlite_engine(url: sa.URL) -> AsyncEngine:
    engine = create_async_engine(
        url, hide_parameters=True, connect_args={"timeout": WAIT_SECONDS, "isolation_level": None}
    )

    @sa.event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _: object) -> None:
        cursor = connection.cursor()
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
            "secure_delete=ON",
        ):
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()

    return engine


def _postgresql_engine(url: sa.URL) -> AsyncEngine:
    # Hosts' URLs carry libpq's options, such as sslmode, which asyncpg reads only from a DSN.
    dsn = url.set(drivername="postgresql").render_as_string(hide_password=False)
    try:
        return create_async_engine(
            f"{url.drivername}://",
            hide_parameters=True,
            pool_pre_ping=True,
            connect_args={"dsn": dsn, "timeout": WAIT_SECONDS, "command_timeout": 60},
        )
    except ImportError:
        raise UserError('PostgreSQL needs its driver: install "jamline[postgres]".') from None
