"""Everything that is kept, on SQLite or PostgreSQL.

    async with open_store(url) as store:
        session = await store.sessions.find(Scope.member(server_id, channels), "latest")
        lines = await store.lines.page(session)

Sessions, lines and songs are looked up through a `Scope`. Every other call takes the record that
came back, never a bare id, so nothing can be read or changed without passing a scope first.
"""

import contextlib
from collections.abc import AsyncIterator

import sqlalchemy as sa

from jamline.models.errors import UserError
from jamline.pipeline.files import is_file
from jamline.pipeline.recordings import RecordingOptions, Recordings
from jamline.pipeline.settings import Settings
from jamline.pipeline.store.clips import Clips
from jamline.pipeline.store.database import Database, database_url
from jamline.pipeline.store.drafts import Drafts
from jamline.pipeline.store.errors import NotFound, StoreUnavailable
from jamline.pipeline.store.lines import Lines
from jamline.pipeline.store.links import Links
from jamline.pipeline.store.marks import Marks
from jamline.pipeline.store.notes import Notes
from jamline.pipeline.store.privacy import REMOVED_SERVER_DAYS, Privacy
from jamline.pipeline.store.records import (
    LOCAL_SERVER,
    Clip,
    Forgotten,
    Line,
    LineFilter,
    Mark,
    Origin,
    Page,
    ServerSettings,
    Session,
    SongDraft,
    Swept,
    Take,
    Voter,
    Which,
)
from jamline.pipeline.store.schema import migrate
from jamline.pipeline.store.scope import Scope
from jamline.pipeline.store.servers import Servers
from jamline.pipeline.store.sessions import Sessions
from jamline.pipeline.store.votes import Votes

__all__ = [
    "LOCAL_SERVER",
    "REMOVED_SERVER_DAYS",
    "Clip",
    "Forgotten",
    "Line",
    "LineFilter",
    "Mark",
    "NotFound",
    "Origin",
    "Page",
    "Scope",
    "ServerSettings",
    "Session",
    "SongDraft",
    "Store",
    "StoreUnavailable",
    "Swept",
    "Take",
    "Voter",
    "Which",
    "open_store",
]


class Store:
    def __init__(self, database: Database, recordings: Recordings) -> None:
        self.database = database
        self.recordings = recordings
        self.sessions = Sessions(database, recordings)
        self.clips = Clips(database)
        self.lines = Lines(database)
        self.votes = Votes(database)
        self.marks = Marks(database)
        self.servers = Servers(database)
        self.privacy = Privacy(database, recordings)
        self.drafts = Drafts(database)
        self.links = Links(database, self.sessions)
        self.notes = Notes(database)

    @property
    def location(self) -> str:
        """For people to read: it holds no password."""
        url = self.database.url
        return str(self.database.file or url.set(drivername="postgresql", query={}))

    async def ping(self) -> None:
        """Raises `StoreUnavailable` unless the database answers."""
        await self.database.values(sa.select(1))


@contextlib.asynccontextmanager
async def open_store(url: str | None = None, *, create: bool = True) -> AsyncIterator[Store]:
    """Creates or migrates the database. With no URL, it is the one that the settings name."""
    database = Database(database_url(url or Settings().database))
    if database.file and not create and not is_file(database.file):
        raise UserError(f"There is no database at {database.file}: check the path and settings.")
    options = RecordingOptions()
    home = database.file.parent if database.file else Settings().data_dir
    try:
        await migrate(database)
        yield Store(database, Recordings(options.recordings_dir or home / "jamline-audio", options))
    finally:
        await database.engine.dispose()
