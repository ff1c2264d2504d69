"""Small things that the bot remembers between runs, such as which commands it last synced."""

import sqlalchemy as sa

from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, key: str) -> str | None:
        query = sa.select(t.notes.c.value).where(t.notes.c.key == key)
        return next(iter(await self._database.values(query)), None)

    async def set(self, key: str, value: str) -> None:
        """An empty value deletes the note."""
        if not value:
            await self._database.change(t.notes.delete().where(t.notes.c.key == key))
            return
        insert = self._database.upsert(t.notes).values(key=key, value=value)
        await self._database.change(
            insert.on_conflict_do_update(index_elements=["key"], set_={"value": value})
        )
