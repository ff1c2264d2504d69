"""Sessions: one for each jam or recording listened to."""

import re
import secrets
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from jamline.models.errors import UserError
from jamline.models.steering import Steering
from jamline.pipeline.recordings import Recordings
from jamline.pipeline.store import tables as t
from jamline.pipeline.store import text
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.queries import hold_session, now, numbered, paged
from jamline.pipeline.store.records import PAGE_SIZE, Page, Session
from jamline.pipeline.store.scope import Scope

LONGEST_NAME = 80

_row = t.sessions.c
_SESSIONS = sa.select(
    *(column for column in _row if column is not _row.words),
    sa.select(t.clips.c.start + t.clips.c.seconds)
    .where(t.clips.c.session_id == _row.id)
    .order_by(t.clips.c.start.desc())
    .limit(1)
    .label("seconds"),
    sa.select(sa.func.count()).where(t.lines.c.session_id == _row.id, t.IS_SHOWN).label("shown"),
    sa.select(sa.func.aggregate_strings(sa.cast(t.former_channels.c.channel_id, sa.Text), " "))
    .where(t.former_channels.c.session_id == _row.id)
    .label("former_channel_ids"),
).order_by(_row.id.desc())


def _to_session(row: sa.RowMapping) -> Session:
    values: dict[str, Any] = {**row}
    values["steering"] = Steering.model_validate(row["steering"])
    values["seconds"] = row["seconds"] or 0.0
    values["former_channel_ids"] = frozenset(map(int, (row["former_channel_ids"] or "").split()))
    return Session(**values)


def _naming(name: str | None, source: str | None) -> dict[str, Any]:
    name = text.typed(name or "", "name", longest=LONGEST_NAME)
    return {"name": name or None, "words": text.searchable(f"{name} {source or ''}")}


class Sessions:
    def __init__(self, database: Database, recordings: Recordings) -> None:
        self._database = database
        self._recordings = recordings

    async def start(
        self,
        server_id: int,
        steering: Steering,
        *,
        voice_channel_id: int | None = None,
        channel_id: int | None = None,
        starter_id: int | None = None,
        name: str | None = None,
        source: str | None = None,
        recording: bool = False,
    ) -> Session:
        source = source and text.one_line(source)
        insert = t.sessions.insert().values(
            server_id=server_id,
            voice_channel_id=voice_channel_id,
            channel_id=channel_id,
            starter_id=starter_id,
            source=source,
            steering=steering.model_dump(mode="json"),
            recording_key=secrets.token_hex(12) if recording else None,
            started_at=now(),
            **_naming(name, source),
        )
        async with self._database.writing() as connection:
            return await _reread(connection, await connection.scalar(insert.returning(_row.id)))

    async def end(self, session: Session) -> Session:
        first_end = sa.func.coalesce(_row.ended_at, sa.literal(now(), t.Moment))
        return await self._update(session, ended_at=first_end)

    async def rename(self, session: Session, name: str) -> Session:
        """An empty name clears it."""
        return await self._update(session, **_naming(name, session.source))

    async def steer(self, session: Session, steering: Steering) -> Session:
        return await self._update(session, steering=steering.model_dump(mode="json"))

    async def set_status_message(self, session: Session, message_id: int | None) -> Session:
        return await self._update(session, status_message_id=message_id)

    async def move(
        self,
        session: Session,
        *,
        voice_channel_id: int | None = None,
        channel_id: int | None = None,
    ) -> Session:
        """It stays hidden from anyone who cannot see the channels that it leaves."""
        await self._add_once(t.former_channels, session, "channel_id", session.channel_ids)
        return await self._update(
            session,
            voice_channel_id=voice_channel_id or _row.voice_channel_id,
            channel_id=channel_id or _row.channel_id,
        )

    async def add_recorded_players(self, session: Session, user_ids: Iterable[int]) -> None:
        """Notes whose sound is in a kept mix, so that forgetting one of them deletes it."""
        if session.recording:
            await self._add_once(t.recorded_players, session, "user_id", user_ids)

    async def get(self, scope: Scope, session_id: int) -> Session:
        if found := await self._select(scope.sees_session(), numbered(_row.id, session_id)):
            return found[0]
        raise NotFound("There is no such session here: choose one from the list of sessions.")

    async def find(self, scope: Scope, typed: str | None = None) -> Session:
        """By number, name or part of a name; the latest for "latest" or nothing."""
        wanted = text.one_line((typed or "")[: text.LONGEST_TEXT])
        if wanted.casefold() in ("", "latest", "last"):
            if found := await self._select(scope.sees_session(), limit=1):
                return found[0]
            raise NotFound("There are no sessions here yet: start a jam first.")
        matches = (await self.page(scope, matching=wanted, size=100)).items
        exact = [each for each in matches if each.id == _number(wanted)] or [
            each for each in matches if each.title.casefold() == wanted.casefold()
        ]
        if exact or (len(matches) == 1 and _number(wanted) is None):
            return (exact or matches)[0]
        if not matches or _number(wanted) is not None:
            raise NotFound("There is no such session here: choose one from the list of sessions.")
        numbers = ", ".join(str(each.id) for each in matches[:8])
        raise UserError(f"Several sessions match that name ({numbers}): give one by its number.")

    async def page(
        self, scope: Scope, *, matching: str = "", number: int = 1, size: int = PAGE_SIZE
    ) -> Page[Session]:
        """Newest first. `matching` is a number or the beginnings of words, as in autocomplete."""
        query = _SESSIONS.where(scope.sees_session())
        if matching.strip():
            named = text.holds(_row.words, matching)
            if not text.searchable(matching):  # such as an emoji
                named = _row.name.contains(text.one_line(matching), autoescape=True)
            if (wanted := _number(matching)) is not None:
                is_wanted = numbered(_row.id, wanted)
                named |= is_wanted
                query = query.order_by(None).order_by(sa.case((is_wanted, 0), else_=1), -_row.id)
            query = query.where(named)
        return await paged(self._database, query, _to_session, number, size)

    async def channels(self, server_id: int) -> set[int]:
        """Each channel that a server's sessions and songs used: those to test for a `Scope`."""
        columns = (_row.voice_channel_id, _row.channel_id, t.drafts.c.channel_id)
        used = (
            sa.select(column).where(column.table.c.server_id == server_id, column.is_not(None))
            for column in columns
        )
        former = sa.select(t.former_channels.c.channel_id).join(t.sessions)
        query = sa.union(*used, former.where(_row.server_id == server_id))
        return set(await self._database.values(query))

    async def unfinished(self) -> list[Session]:
        """The Discord jams, of every server, that never ended. For the bot, when it starts."""
        return await self._select(_row.ended_at.is_(None), _row.voice_channel_id.is_not(None))

    async def delete(self, session: Session) -> None:
        """With its lines, votes, marks, songs, links and kept audio."""
        await self._database.change(t.sessions.delete().where(_row.id == session.id))
        await self._recordings.delete(session.recording_key)

    async def _select(
        self, *terms: sa.ColumnElement[bool], limit: int | None = None
    ) -> list[Session]:
        return list(
            map(_to_session, await self._database.rows(_SESSIONS.where(*terms).limit(limit)))
        )

    async def _add_once(
        self, table: sa.Table, session: Session, column: str, values: Iterable[object]
    ) -> None:
        if rows := [{"session_id": session.id, column: value} for value in values]:
            async with self._database.writing() as connection:
                await hold_session(connection, session.id)
                await connection.execute(
                    self._database.upsert(table).on_conflict_do_nothing(), rows
                )

    async def _update(self, session: Session, **values: Any) -> Session:
        async with self._database.writing() as connection:
            await hold_session(connection, session.id)
            await connection.execute(
                t.sessions.update().where(_row.id == session.id).values(values)
            )
            return await _reread(connection, session.id)


async def _reread(connection: AsyncConnection, session_id: int | None) -> Session:
    found = await connection.execute(_SESSIONS.where(_row.id == session_id))
    return _to_session(found.mappings().one())


def _number(typed: str) -> int | None:
    match = re.fullmatch(r"\s*(?:session)?\s*#?([0-9]{1,18})\s*", typed, re.IGNORECASE)
    return int(match[1]) if match else None
