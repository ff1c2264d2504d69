"""Puts lines into a session, inside the caller's transaction."""

from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from jamline.models.lines import Candidate, Written
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.queries import LINES, to_line
from jamline.pipeline.store.records import Line, Origin
from jamline.pipeline.store.text import searchable

_row = t.lines.c


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a session some lines belong."""

    session_id: int
    start: float
    seconds: float
    take: int | None


def line_row(place: Place, origin: Origin, text: str, **values: Any) -> dict[str, Any]:
    row = {"origin": origin, "text": text, "words": searchable(text), "votes": 0}
    return asdict(place) | row | values


async def file_written(
    connection: AsyncConnection, place: Place, origin: Origin, written: Written, clip_id: int | None
) -> None:
    """Stores every candidate. A shown spare is moved here from the clip that wrote it."""

    def row(line: Candidate, rank: int | None) -> dict[str, Any]:
        judged = {"mood": line.mood, "score": line.score, "rank": rank}
        return line_row(
            place, origin, line.text, clip_id=clip_id, shown=line.text in shown, **judged
        )

    shown = {line.text for line in written.shown}
    fresh = {line.text for line in written.candidates}
    rows = [row(line, rank) for rank, line in enumerate(written.candidates, 1)]
    for line in written.shown:
        if line.text not in fresh and not await _show_spare(connection, place, line.text):
            rows.append(row(line, None))  # its own clip was never stored
    if rows:
        await connection.execute(t.lines.insert(), rows)


async def _show_spare(connection: AsyncConnection, place: Place, text: str) -> bool:
    spare = await connection.scalar(
        sa.select(_row.id)
        .where(_row.session_id == place.session_id, _row.text == text)
        .order_by(_row.start.desc())
        .limit(1)
    )
    if spare is not None:
        update = t.lines.update().where(_row.id == spare)
        await connection.execute(update.values(shown=True, **asdict(place)))
    return spare is not None


async def shown_at(connection: AsyncConnection, place: Place, written: Written) -> list[Line]:
    """Those of the shown lines that are stored at this place, in the order written."""
    texts = [line.text for line in written.shown]
    if not texts:
        return []
    query = LINES.where(
        _row.session_id == place.session_id,
        _row.start == place.start,
        _row.origin != Origin.PLAYER,
        t.IS_SHOWN,
    )
    stored = {row["text"]: to_line(row) for row in (await connection.execute(query)).mappings()}
    return [stored[text] for text in texts if text in stored]
