"""Song drafts and their versions. A song is JSON that only the studio reads."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from jamline.models.errors import UserError
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.queries import hold_session, now, numbered, paged
from jamline.pipeline.store.records import PAGE_SIZE, Page, Session, SongDraft
from jamline.pipeline.store.scope import Scope
from jamline.pipeline.store.text import holds, one_line, searchable

_draft, _version = t.drafts.c, t.draft_versions.c
_VERSIONS = sa.select(
    *_draft["id", "server_id", "session_id", "channel_id", "author_id", "versions"],
    *_version["version", "title", "song", "note", "created_at"],
).join_from(t.drafts, t.draft_versions)
_IS_NEWEST = _version.version == _draft.versions


def _to_draft(row: sa.RowMapping) -> SongDraft:
    return SongDraft(**row)


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(
        self,
        server_id: int,
        title: str,
        song: dict[str, Any],
        *,
        session: Session | None = None,
        channel_id: int | None = None,
        author_id: int | None = None,
        note: str = "",
    ) -> SongDraft:
        """It is hidden from those who cannot see its channel or its session, and goes with that."""
        insert = t.drafts.insert().values(
            server_id=server_id,
            session_id=session and session.id,
            channel_id=channel_id,
            author_id=author_id,
            versions=1,
            changed_at=now(),
        )
        async with self._database.writing() as connection:
            if session:
                await hold_session(connection, session.id)
            draft_id = (await connection.execute(insert.returning(_draft.id))).scalar_one()
            return await _add_version(connection, draft_id, 1, title, song, note)

    async def revise(
        self, draft: SongDraft, title: str, song: dict[str, Any], *, note: str = ""
    ) -> SongDraft:
        """Adds a version, unless someone else has added one since `draft` was read."""
        unchanged = t.drafts.update().where(
            _draft.id == draft.id, _draft.versions == draft.versions
        )
        update = unchanged.values(versions=draft.versions + 1, changed_at=now())
        async with self._database.writing() as connection:
            if not (await connection.execute(update)).rowcount:
                raise UserError("The song was changed meanwhile: open it again, then redo this.")
            return await _add_version(connection, draft.id, draft.versions + 1, title, song, note)

    async def get(self, scope: Scope, draft_id: int, version: int | None = None) -> SongDraft:
        """By default, its newest version."""
        wanted = _IS_NEWEST if version is None else numbered(_version.version, version)
        query = _VERSIONS.where(scope.sees_draft(), numbered(_draft.id, draft_id), wanted)
        for row in await self._database.rows(query):
            return _to_draft(row)
        what = "song" if version is None else "version of that song"
        raise NotFound(f"There is no such {what} here: choose one from the list.")

    async def versions(self, draft: SongDraft) -> list[SongDraft]:
        """Oldest first."""
        query = _VERSIONS.where(_draft.id == draft.id).order_by(_version.version)
        return list(map(_to_draft, await self._database.rows(query)))

    async def page(
        self,
        scope: Scope,
        *,
        session: Session | None = None,
        matching: str = "",
        number: int = 1,
        size: int = PAGE_SIZE,
    ) -> Page[SongDraft]:
        """The newest version of each, the last changed first. `matching` searches titles."""
        query = _VERSIONS.where(scope.sees_draft(), _IS_NEWEST, holds(_version.words, matching))
        if session:
            query = query.where(_draft.session_id == session.id)
        newest = query.order_by(_draft.changed_at.desc(), _draft.id.desc())
        return await paged(self._database, newest, _to_draft, number, size)

    async def delete(self, draft: SongDraft) -> None:
        await self._database.change(t.drafts.delete().where(_draft.id == draft.id))


async def _add_version(
    connection: AsyncConnection,
    draft_id: int,
    version: int,
    title: str,
    song: dict[str, Any],
    note: str,
) -> SongDraft:
    await connection.execute(
        t.draft_versions.insert().values(
            draft_id=draft_id,
            version=version,
            title=one_line(title),
            words=searchable(title),
            song=song,
            note=one_line(note),
            created_at=now(),
        )
    )
    added = await connection.execute(_VERSIONS.where(_draft.id == draft_id, _IS_NEWEST))
    return _to_draft(added.mappings().one())
