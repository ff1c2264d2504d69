"""What was heard, clip by clip, and the takes that the pauses divide it into."""

import itertools
import statistics
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from jamline.models.hearing import Heard, Sound
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.records import Clip, Session, Take

PAUSE_SECONDS = 20  # without music; one silent clip is a pause too, but one of talk is not

_row = t.clips.c


async def last_music(connection: AsyncConnection, session_id: int, at: float) -> sa.Row | None:  # type: ignore[type-arg]
    """The latest clip of music that starts no later than `at`."""
    query = t.clips.select().where(
        _row.session_id == session_id, _row.start <= at, _row.take.is_not(None)
    )
    return (await connection.execute(query.order_by(_row.start.desc()).limit(1))).first()


async def take_of_music(connection: AsyncConnection, session_id: int, start: float) -> int:
    """The take that a new clip of music belongs to."""
    if (last := await last_music(connection, session_id, start)) is None:
        return 1
    silence = sa.exists().where(
        _row.session_id == session_id,
        _row.start.between(last.start, start),
        _row.sound == Sound.SILENCE,
    )
    gap = start - last.start - last.seconds
    paused = gap >= PAUSE_SECONDS or (gap > 0 and await connection.scalar(sa.select(silence)))
    return int(last.take) + bool(paused)


def summarise(clips: Sequence[Clip], number: int = 0) -> Take:
    """Any clips of music, at least one, as a take."""
    heard = [clip.heard for clip in clips]
    moods = [each.mood for each in heard if each.mood]
    tempos = [each.bpm for each in heard if each.bpm]
    keys = [each.key for each in heard if each.key]
    return Take(
        number=number,
        start=clips[0].start,
        end=clips[-1].start + clips[-1].seconds,
        mood=statistics.mode(moods) if moods else None,
        bpm=statistics.median_low(tempos) if tempos else None,
        key=statistics.mode(keys) if keys else None,
    )


class Clips:
    """They are stored with their lines, by `Lines.add_clip`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, session: Session) -> list[Clip]:
        query = t.clips.select().where(_row.session_id == session.id).order_by(_row.start)
        return [
            Clip(row["start"], row["seconds"], Heard.model_validate({**row}), row["take"])
            for row in await self._database.rows(query)
        ]

    async def takes(self, session: Session) -> list[Take]:
        music = [clip for clip in await self.of(session) if clip.take]
        return [
            summarise(list(clips), number)
            for number, clips in itertools.groupby(music, lambda clip: clip.take or 0)
        ]

    async def summary(self, session: Session, take: int | None = None) -> Take | None:
        """One take, or else all of the session's music as take 0; None if it has no music."""
        music = [clip for clip in await self.of(session) if clip.take]
        if take is None:
            return summarise(music) if music else None
        if chosen := [clip for clip in music if clip.take == take]:
            return summarise(chosen, take)
        if not music:
            raise NotFound("That session has no takes, as no music was heard: leave the take out.")
        raise NotFound(f"That session's last take is number {music[-1].take}: choose one up to it.")
