"""Lines: every candidate of every clip, and the players' own."""

import asyncio
import math
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from jamline.models.errors import UserError
from jamline.models.hearing import Heard, Sound
from jamline.models.lines import Written
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.clips import last_music, take_of_music
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.filing import Place, file_written, line_row, shown_at
from jamline.pipeline.store.queries import (
    IN_TIME_ORDER,
    LINES,
    hold_session,
    numbered,
    paged,
    to_line,
)
from jamline.pipeline.store.records import PAGE_SIZE, Line, LineFilter, Origin, Page, Session, Which
from jamline.pipeline.store.scope import Scope
from jamline.pipeline.store.text import holds, searchable, typed

MOST_FOUND = 500
_SHOWN = LineFilter()
_WHICH = {Which.SHOWN: t.IS_SHOWN, Which.VOTED: t.IS_VOTED, Which.ALL: sa.true()}
_row = t.lines.c


class Lines:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add_clip(
        self, session: Session, start: float, seconds: float, heard: Heard, written: Written
    ) -> list[Line]:
        """Stores a clip and its candidates, once however often it is tried; returns those shown."""
        stored = sa.exists().where(t.clips.c.session_id == session.id, t.clips.c.start == start)
        async with self._database.writing() as connection:
            await hold_session(connection, session.id)
            is_music = heard.sound is Sound.MUSIC
            take = await take_of_music(connection, session.id, start) if is_music else None
            place = Place(session.id, start, seconds, take)
            if not await connection.scalar(sa.select(stored)):
                clip = {**asdict(place), **heard.model_dump(mode="json")}
                clip_id = await connection.scalar(t.clips.insert().returning(t.clips.c.id), clip)
                await file_written(connection, place, Origin.CLIP, written, clip_id)
            return await shown_at(connection, place, written)

    async def add_more(self, like: Line, written: Written) -> list[Line]:
        """Stores the lines written from another one, at its time; returns those shown."""
        place = Place(like.session_id, like.start, like.seconds, like.take)
        async with self._database.writing() as connection:
            await hold_session(connection, like.session_id)
            already = await shown_at(connection, place, written)
            if not already or len(already) < len(written.shown):
                await file_written(connection, place, Origin.MORE, written, like.clip_id)
            return await shown_at(connection, place, written)

    async def add_own(
        self,
        session: Session,
        text: str,
        *,
        author_id: int | None = None,
        at: float | None = None,
        swearing: bool = True,
    ) -> Line:
        """A player's line, placed with the last music before `at` (by default, the end).

        The same line from the same player is stored once.
        """
        text = typed(text, "line", swearing=swearing)
        if not searchable(text):
            raise UserError("Write the line in words.")
        same = LINES.where(
            _row.session_id == session.id,
            t.IS_SHOWN,
            _row.origin == Origin.PLAYER,
            _row.author_id == author_id,
            _row.text == text,
        )
        async with self._database.writing() as connection:
            await hold_session(connection, session.id)
            if (await connection.execute(same)).first() is None:
                clip = await last_music(connection, session.id, math.inf if at is None else at)
                place = Place(session.id, 0, CLIP_SECONDS, None)
                if clip:
                    place = Place(session.id, clip.start, clip.seconds, clip.take)
                values = {"shown": True, "author_id": author_id, "mood": clip and clip.mood}
                row = line_row(place, Origin.PLAYER, text, **values)
                await connection.execute(t.lines.insert(), row)
            return to_line((await connection.execute(same)).mappings().one())

    async def set_message(self, line: Line, message_id: int) -> None:
        """Notes the Discord message that shows a line, so that reactions to it count."""
        update = t.lines.update().where(_row.id == line.id)
        await self._database.change(update.values(message_id=message_id))

    async def get(self, scope: Scope, line_id: int) -> Line:
        if found := await self._select(LINES.where(scope.sees_line(), numbered(_row.id, line_id))):
            return found[0]
        raise NotFound("There is no such line here: it may have been deleted with its session.")

    async def by_message(self, scope: Scope, message_id: int) -> Line | None:
        query = LINES.join(t.sessions).where(scope.sees_session(), _row.message_id == message_id)
        return next(iter(await self._select(query)), None)

    async def of(self, session: Session, only: LineFilter = _SHOWN) -> list[Line]:
        """In time order."""
        rows = await self._database.rows(_filtered(session, only))
        return await asyncio.to_thread(list, map(to_line, rows))  # there may be 200,000

    async def page(
        self, session: Session, only: LineFilter = _SHOWN, *, number: int = 1, size: int = PAGE_SIZE
    ) -> Page[Line]:
        return await paged(self._database, _filtered(session, only), to_line, number, size)

    async def liked(self, session: Session) -> list[Line]:
        """Those voted for or written by the band; the latest to be liked comes last."""
        last_vote = sa.select(sa.func.max(t.votes.c.cast_at)).where(t.votes.c.line_id == _row.id)
        liked = (_row.votes > 0) | (_row.origin == Origin.PLAYER)
        query = LINES.where(_row.session_id == session.id, t.IS_SHOWN, liked)
        return await self._select(
            query.order_by(last_vote.scalar_subquery().nulls_last(), *IN_TIME_ORDER)
        )

    async def best(
        self, session: Session, count: int = 5, *, take: int | None = None
    ) -> list[Line]:
        """For a recap or a song: the most voted, then the band's own, then the best scored."""
        query = _filtered(session, LineFilter(take=take)).order_by(None)
        ranked = query.order_by(_row.votes.desc(), _row.score.desc().nulls_first(), _row.id)
        return await self._select(ranked.limit(count))

    async def top(
        self,
        scope: Scope,
        *,
        session: Session | None = None,
        number: int = 1,
        size: int = PAGE_SIZE,
    ) -> Page[Line]:
        """Voted lines, by votes and then newest first."""
        query = LINES.where(scope.sees_line(), t.IS_VOTED)
        if session:
            query = query.where(_row.session_id == session.id)
        ranked = query.order_by(_row.votes.desc(), _row.id.desc())
        return await paged(self._database, ranked, to_line, number, size)

    async def search(
        self,
        scope: Scope,
        words: str,
        *,
        which: Which = Which.SHOWN,
        number: int = 1,
        size: int = PAGE_SIZE,
    ) -> Page[Line]:
        """The newest `MOST_FOUND` lines in which each of the words begins a word."""
        if not searchable(words):
            raise UserError("Give a word or two to search for.")
        query = LINES.where(scope.sees_line(), _WHICH[which], holds(_row.words, words))
        newest = query.order_by(_row.session_id.desc(), _row.start.desc(), _row.id.desc())
        return await paged(self._database, newest, to_line, number, size, most=MOST_FOUND)

    async def _select(self, query: sa.Executable) -> list[Line]:
        return list(map(to_line, await self._database.rows(query)))


def _filtered(session: Session, only: LineFilter) -> sa.Select[Any]:
    query = LINES.where(_row.session_id == session.id, _WHICH[only.which])
    if only.mood:
        query = query.where(_row.mood == only.mood)
    if only.minute is not None:
        start = 60.0 * max(-1, min(only.minute, 10**9))
        query = query.where(_row.start >= start, _row.start < start + 60)
    if only.take is not None:
        query = query.where(numbered(_row.take, only.take))
    return query.order_by(*IN_TIME_ORDER)
