"""Pieces that several parts of the store share."""

from collections.abc import Callable
from dataclasses import fields, replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from jamline.models.moods import Mood
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.records import Item, Line, Origin, Page

LINES = sa.select(*(t.lines.c[field.name] for field in fields(Line)))
IN_TIME_ORDER = (t.lines.c.start, t.lines.c.id)


def now() -> datetime:
    return datetime.now(UTC)


def numbered(column: sa.ColumnElement[int], number: int) -> sa.ColumnElement[bool]:
    """Compares with a number that a person typed, which may be too large for the database."""
    return column == sa.literal(number, sa.BigInteger) if 0 <= number < 2**63 else sa.false()


def to_line(row: sa.RowMapping) -> Line:
    values: dict[str, Any] = {**row}
    values["mood"] = row["mood"] and Mood(row["mood"])
    values["origin"] = Origin(row["origin"])
    return Line(**values)


async def hold_session(connection: AsyncConnection, session_id: int) -> None:
    """Makes writers to one session take turns, and keeps it from being deleted meanwhile."""
    query = sa.select(t.sessions.c.id).where(t.sessions.c.id == session_id)
    if await connection.scalar(query.with_for_update(key_share=True)) is None:
        raise NotFound("That session has been deleted.")


async def paged(
    database: Database,
    query: sa.Select[Any],
    convert: Callable[[sa.RowMapping], Item],
    number: int,
    size: int,
    *,
    most: int | None = None,
) -> Page[Item]:
    """One page of a query. With `most`, counting stops there."""
    matches: sa.Select[int] = query.with_only_columns(
        sa.literal_column("1"), maintain_column_froms=True
    )
    counted = matches.order_by(None).limit(most).subquery()
    [total] = await database.values(sa.select(sa.func.count()).select_from(counted))
    page: Page[Item] = Page((), 1, total, size)
    if not total:
        return page
    number = max(1, min(number, page.pages))
    rows = await database.rows(query.limit(size).offset((number - 1) * size))
    return replace(page, items=tuple(map(convert, rows)), number=number)
