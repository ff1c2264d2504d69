"""Each server's settings, and whether the bot is still in it."""

from typing import Any

import sqlalchemy as sa

from jamline.models.errors import UserError
from jamline.models.steering import Steering
from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.queries import now
from jamline.pipeline.store.records import LOCAL_SERVER, ServerSettings

LONGEST_RETENTION_DAYS = 3650
_row = t.servers.c


class Servers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, server_id: int) -> ServerSettings:
        query = sa.select(*(column for column in _row if column is not _row.id))
        for row in await self._database.rows(query.where(_row.id == server_id)):
            values: dict[str, Any] = {**row, "steering": Steering.model_validate(row["steering"])}
            return ServerSettings(**values)
        return ServerSettings()

    async def update(
        self,
        server_id: int,
        *,
        steering: Steering | None = None,
        swearing: bool | None = None,
        record: bool | None = None,
        retention_days: int | None = None,
        soundchecked: bool | None = None,
    ) -> ServerSettings:
        """None leaves a setting alone; a retention of 0 keeps sessions for good."""
        given = {
            "steering": steering and steering.model_dump(mode="json"),
            "swearing": swearing,
            "record": record,
            "soundchecked": soundchecked,
        }
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        if retention_days is not None:
            if not 0 <= retention_days <= LONGEST_RETENTION_DAYS:
                raise UserError(
                    f"Keep sessions for 1 to {LONGEST_RETENTION_DAYS} days, or give 0 for no limit."
                )
            changes["retention_days"] = retention_days or None
        if changes:
            await self._set(server_id, changes)
        return await self.get(server_id)

    async def mark_removed(self, server_id: int) -> None:
        """Starts the wait after which `sweep` deletes its data, unless that has begun already."""
        if (await self.get(server_id)).removed_at is None:
            await self._set(server_id, {"removed_at": now()})

    async def mark_present(self, server_id: int) -> None:
        update = t.servers.update().where(_row.id == server_id, _row.removed_at.is_not(None))
        await self._database.change(update.values(removed_at=None))

    async def known(self) -> set[int]:
        """Every Discord server with data here: the bot may have left some while it was down."""
        columns = (_row.id, t.sessions.c.server_id, t.drafts.c.server_id)
        return set(await self._database.values(sa.union(*map(sa.select, columns)))) - {LOCAL_SERVER}

    async def _set(self, server_id: int, changes: dict[str, Any]) -> None:
        new = {"steering": {}, "swearing": False, "record": False, "soundchecked": False}
        insert = self._database.upsert(t.servers).values(id=server_id, **(new | changes))
        await self._database.change(
            insert.on_conflict_do_update(index_elements=["id"], set_=changes)
        )
