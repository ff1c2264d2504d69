"""Bookmarks within a session."""

from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.queries import hold_session
from jamline.pipeline.store.records import Mark, Session
from jamline.pipeline.store.text import typed


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self, session: Session, at: float, note: str = "", *, author_id: int | None = None
    ) -> Mark:
        note = typed(note, "note")
        insert = t.marks.insert().values(
            session_id=session.id, at=at, note=note, author_id=author_id
        )
        async with self._database.writing() as connection:
            await hold_session(connection, session.id)
            mark_id = (await connection.execute(insert.returning(t.marks.c.id))).scalar_one()
        return Mark(mark_id, session.id, at, note, author_id)

    async def of(self, session: Session) -> list[Mark]:
        query = t.marks.select().where(t.marks.c.session_id == session.id)
        rows = await self._database.rows(query.order_by(t.marks.c.at, t.marks.c.id))
        return [Mark(**row) for row in rows]
