"""Opting out, being forgotten, and deleting what has been kept long enough."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

import sqlalchemy as sa

from jamline.pipeline.recordings import Recordings
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import StoreUnavailable
from jamline.pipeline.store.queries import now
from jamline.pipeline.store.records import Forgotten, Swept
from jamline.pipeline.store.votes import RECOUNT, voter_key

REMOVED_SERVER_DAYS = 30

log = logging.getLogger(__name__)


class Privacy:
    """A person's choices hold in every server."""

    def __init__(self, database: Database, recordings: Recordings) -> None:
        self._database = database
        self._recordings = recordings

    async def opt_out(self, user_id: int) -> None:
        insert = self._database.upsert(t.opt_outs).values(user_id=user_id)
        await self._database.change(insert.on_conflict_do_nothing())

    async def opt_in(self, user_id: int) -> None:
        await self._database.change(t.opt_outs.delete().where(t.opt_outs.c.user_id == user_id))

    async def opted_out(self) -> set[int]:
        return set(await self._database.values(t.opt_outs.select()))

    async def forget(self, user_id: int) -> Forgotten:
        """Deletes their votes, lines and marks, and any kept mix that holds their sound.

        Sessions and songs that they began stay with the band, without their id. An opt-out stays.
        """
        played = t.recorded_players.c.user_id == user_id
        keys = sa.select(t.sessions.c.recording_key).join(t.recorded_players).where(played)
        recordings = [
            await self._recordings.delete(key) for key in await self._database.values(keys)
        ]
        their_votes = t.votes.delete().where(t.votes.c.voter == voter_key(user_id))
        async with self._database.writing() as connection:
            voted = list(await connection.scalars(their_votes.returning(t.votes.c.line_id)))
            if voted:
                recount = RECOUNT.where(t.lines.c.id == sa.bindparam("line"))
                await connection.execute(recount, [{"line": line} for line in voted])
            lines, marks = [
                await connection.execute(table.delete().where(table.c.author_id == user_id))
                for table in (t.lines, t.marks)
            ]
            for table, column in ((t.sessions, "starter_id"), (t.drafts, "author_id")):
                theirs = table.update().where(table.c[column] == user_id)
                await connection.execute(theirs.values({column: None}))
            await connection.execute(t.recorded_players.delete().where(played))
        return Forgotten(len(voted), lines.rowcount, marks.rowcount, sum(recordings))

    async def sweep(self, at: datetime | None = None) -> Swept:
        """Applies retention settings, and deletes long-removed servers and expired audio."""
        at = at or now()
        server = t.servers.c
        sessions = drafts = servers = 0
        limited = server.retention_days.is_not(None) | server.removed_at.is_not(None)
        for row in await self._database.rows(t.servers.select().where(limited)):
            removed_at, days = row["removed_at"], row["retention_days"]
            gone = removed_at is not None and at - removed_at >= timedelta(REMOVED_SERVER_DAYS)
            if not gone and days is None:
                continue
            before = at if gone else at - timedelta(days)
            old_drafts = t.drafts.delete().where(
                t.drafts.c.server_id == row["id"], t.drafts.c.changed_at < before
            )
            drafts += await self._database.change(old_drafts)
            sessions += await self._delete_sessions(row["id"], before)
            if gone:
                servers += await self._database.change(
                    t.servers.delete().where(server.id == row["id"])
                )
        if self._database.file:  # deleted text would otherwise linger in the write-ahead log
            await self._database.values(sa.text("PRAGMA wal_checkpoint(TRUNCATE)"))
        return Swept(sessions, drafts, servers, await self._recordings.sweep(at))

    @asynccontextmanager
    async def sweeping(self) -> AsyncIterator[None]:
        """Sweeps now and then every hour, for as long as the block runs."""

        async def hourly() -> None:
            while True:
                try:
                    await self.sweep()
                except (StoreUnavailable, OSError) as error:
                    log.warning("Could not delete expired data: %s", error)
                await asyncio.sleep(3600)

        task = asyncio.create_task(hourly())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _delete_sessions(self, server_id: int, before: datetime) -> int:
        session = t.sessions.c
        old = sa.select(session.id, session.recording_key).where(
            session.server_id == server_id,
            sa.func.coalesce(session.ended_at, session.started_at) < before,
        )
        rows = await self._database.rows(old)
        for row in rows:  # a transaction each, so that live jams get their turn
            await self._recordings.delete(row["recording_key"])
            await self._database.change(t.sessions.delete().where(session.id == row["id"]))
        return len(rows)
