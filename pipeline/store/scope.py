"""Who is looking. Every look-up takes a scope, and none has a default."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from jamline.pipeline.store import tables as t
from jamline.pipeline.store.records import LOCAL_SERVER, Session


@dataclass(frozen=True, slots=True)
class Scope:
    """Build one with a named constructor."""

    server_id: int | None
    channels: frozenset[int] | None
    session_id: int | None = None

    @classmethod
    def member(cls, server_id: int, channels: Iterable[int]) -> Self:
        """Sees a session only if every channel that it has listened or posted in is listed."""
        return cls(server_id, frozenset(channels))

    @classmethod
    def one_session(cls, session: Session) -> Self:
        """For a link: the session, and the songs made from it in its own channels."""
        return cls(session.server_id, session.channel_ids, session.id)

    @classmethod
    def whole_server(cls, server_id: int) -> Self:
        """For the bot's own work and for administrators: private channels included."""
        return cls(server_id, None)

    @classmethod
    def local(cls) -> Self:
        """Sessions made on the command line or the web page."""
        return cls(LOCAL_SERVER, None)

    @classmethod
    def host(cls) -> Self:
        """Everything: only for the command line, whose user holds the database anyway."""
        return cls(None, None)

    def sees_session(self) -> sa.ColumnElement[bool]:
        row = t.sessions.c
        if self.session_id is not None:
            return row.id == self.session_id
        seen = self._sees(row.server_id, row.voice_channel_id, row.channel_id)
        if self.channels is None:
            return seen
        former = t.former_channels.c
        hidden = sa.exists().where(
            former.session_id == row.id, former.channel_id.not_in(self.channels)
        )
        return seen & ~hidden

    def sees_line(self) -> sa.ColumnElement[bool]:
        return t.lines.c.session_id.in_(self._sessions())

    def sees_draft(self) -> sa.ColumnElement[bool]:
        row = t.drafts.c
        of_seen_session: sa.ColumnElement[bool] = row.session_id.in_(self._sessions())
        if self.session_id is None:
            of_seen_session |= row.session_id.is_(None)
        return self._sees(row.server_id, row.channel_id) & of_seen_session

    def _sessions(self) -> sa.Select[int]:
        return sa.select(t.sessions.c.id).where(self.sees_session())

    def _sees(
        self, server: sa.ColumnElement[int], *channels: sa.ColumnElement[int]
    ) -> sa.ColumnElement[bool]:
        terms = [sa.true() if self.server_id is None else server == self.server_id]
        if self.channels is not None:
            terms += [channel.is_(None) | channel.in_(self.channels) for channel in channels]
        return sa.and_(*terms)
