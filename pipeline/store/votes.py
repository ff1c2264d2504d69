"""Votes: one for each person and line. Every call returns the line with its new count."""

from collections.abc import Iterable

import sqlalchemy as sa

from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.queries import LINES, now, to_line
from jamline.pipeline.store.records import Line, Session, Voter

_NOT_DISCORD = "name:"  # so that no page can vote, or take a vote back, as a Discord user
_row = t.votes.c

RECOUNT = t.lines.update().values(
    votes=sa.select(sa.func.count()).where(_row.line_id == t.lines.c.id).scalar_subquery()
)


def voter_key(voter: Voter) -> str:
    return str(voter) if isinstance(voter, int) else _NOT_DISCORD + voter


class Votes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, line: Line, voter: Voter) -> Line:
        """A vote for an unshown candidate also makes it one of the session's shown lines."""
        return await self._change(line, add=[voter])

    async def remove(self, line: Line, voter: Voter) -> Line:
        return await self._change(line, remove=_row.voter == voter_key(voter))

    async def replace(self, line: Line, user_ids: Iterable[int]) -> Line:
        """Makes these the line's Discord voters. Votes from the page stay."""
        voters = set(user_ids)
        keys = [voter_key(voter) for voter in voters]
        others = ~_row.voter.startswith(_NOT_DISCORD) & _row.voter.not_in(keys)
        return await self._change(line, add=voters, remove=others)

    async def cast_by(self, session: Session, voter: Voter) -> set[int]:
        """The ids of the session's lines that someone has voted for."""
        query = sa.select(_row.line_id).join(t.lines)
        mine = query.where(t.lines.c.session_id == session.id, _row.voter == voter_key(voter))
        return set(await self._database.values(mine.where(t.IS_VOTED)))

    async def _change(
        self, line: Line, *, add: Iterable[Voter] = (), remove: sa.ColumnElement[bool] | None = None
    ) -> Line:
        this_line = t.lines.c.id == line.id
        cast = [{"line_id": line.id, "voter": voter_key(each), "cast_at": now()} for each in add]
        async with self._database.writing() as connection:
            # Holding the row keeps two votes at once from each counting only itself.
            held = sa.select(t.lines.c.id).where(this_line).with_for_update(key_share=True)
            if await connection.scalar(held) is None:
                raise NotFound("That line has been deleted.")
            recount = RECOUNT.where(this_line)
            if remove is not None:
                await connection.execute(t.votes.delete().where(_row.line_id == line.id, remove))
            if cast:
                insert = self._database.upsert(t.votes).on_conflict_do_nothing()
                await connection.execute(insert, cast)
                recount = recount.values(shown=True)
            await connection.execute(recount)
            return to_line((await connection.execute(LINES.where(this_line))).mappings().one())
