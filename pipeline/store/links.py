"""Links to a session's page. Only a token's hash is kept, so a backup opens no page."""

import hashlib
import secrets

import sqlalchemy as sa

from jamline.pipeline.store import tables as t
from jamline.pipeline.store.database import Database
from jamline.pipeline.store.errors import NotFound
from jamline.pipeline.store.queries import hold_session
from jamline.pipeline.store.records import Session
from jamline.pipeline.store.scope import Scope
from jamline.pipeline.store.sessions import Sessions


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Links:
    def __init__(self, database: Database, sessions: Sessions) -> None:
        self._database = database
        self._sessions = sessions

    async def create(self, session: Session) -> str:
        """A new token. Earlier ones keep working."""
        token = secrets.token_urlsafe(24)
        async with self._database.writing() as connection:
            await hold_session(connection, session.id)
            link = {"token_hash": _hashed(token), "session_id": session.id}
            await connection.execute(t.links.insert(), link)
        return token

    async def session(self, token: str) -> Session:
        query = sa.select(t.links.c.session_id).where(t.links.c.token_hash == _hashed(token))
        for session_id in await self._database.values(query):
            return await self._sessions.get(Scope.host(), session_id)
        raise NotFound("This link does not work, or no longer does: ask the band for a new one.")

    async def revoke(self, session: Session) -> int:
        """Ends all of a session's links, and says how many there were."""
        return await self._database.change(
            t.links.delete().where(t.links.c.session_id == session.id)
        )
