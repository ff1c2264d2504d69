"""Every jam in progress, and what people do to a session's lines during or after one.

    jam = await jams.start(audio, steering, Venue(server_id, voice_channel_id, channel_id))
    async for event in jam.subscribe():
        ...

Steering, pausing, marking and stopping are on the `Jam`.
"""

import asyncio
import random
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from weakref import WeakValueDictionary

from jamline.models.errors import UserError
from jamline.models.lines import LineMemory
from jamline.models.moods import Mood
from jamline.models.steering import Steering
from jamline.pipeline import metrics
from jamline.pipeline.jam import Jam, pause_note
from jamline.pipeline.jam_events import VoteChanged
from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.jam_mind import Listening
from jamline.pipeline.store import (
    LOCAL_SERVER,
    Line,
    Scope,
    Session,
    Store,
    StoreUnavailable,
    Voter,
)
from jamline.pipeline.tasks import MoreTask, Worker

__all__ = ["Jam", "Jams", "Listening", "Venue"]

CLOSING_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Venue:
    """Where a jam comes from. The default is the command line or the web page."""

    server_id: int = LOCAL_SERVER
    voice_channel_id: int | None = None
    channel_id: int | None = None  # where its lines are posted
    starter_id: int | None = None
    source: str | None = None  # the file that is listened to


_HERE, _LIVE = Venue(), Listening()


class Jams:
    def __init__(self, store: Store, worker: Worker) -> None:
        self._store = store
        self._worker = worker
        self._jams: dict[int, Jam] = {}  # by session
        self._starting: set[int] = set()  # servers
        self._voting: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()  # by line

    def __iter__(self) -> Iterator[Jam]:
        return iter([jam for jam in self._jams.values() if not jam.task.done()])

    def of_session(self, session_id: int) -> Jam | None:
        jam = self._jams.get(session_id)
        return None if jam is None or jam.task.done() else jam

    def of_server(self, server_id: int) -> Jam | None:
        return next((jam for jam in self if jam.session.server_id == server_id), None)

    async def start(
        self,
        audio: AsyncIterable[bytes],
        steering: Steering,
        venue: Venue = _HERE,
        *,
        record: bool = False,
        name: str | None = None,
        how: Listening = _LIVE,
    ) -> Jam:
        """It runs until it is stopped or its audio ends. Live audio includes its silences."""
        with self._one_a_server(venue.server_id):
            session = await self._store.sessions.start(
                steering=steering, name=name, recording=record, **asdict(venue)
            )
            return self._follow(Jam(self._store, self._worker, session, audio, how, LineMemory()))

    async def resume(self, session: Session, audio: AsyncIterable[bytes]) -> Jam:
        """Carries on with one of `store.sessions.unfinished()`: its time, lines and pause too."""
        with self._one_a_server(session.server_id):
            session = await self._reread(session.id)
            if session.ended_at is not None or self.of_session(session.id):
                raise UserError("That jam cannot be picked up again: start a new one.")
            memory = await self._recall(session)
            paused = bool(await self._store.notes.get(pause_note(session)))
            # Clips that were skipped were recorded all the same, and must not be recorded over.
            start = max(session.seconds, await self._store.recordings.seconds(session))
            jam = Jam(
                self._store, self._worker, session, audio, _LIVE, memory, paused=paused, start=start
            )
            return self._follow(jam)

    async def vote(self, line: Line, voter: Voter, *, up: bool = True) -> Line:
        """Casts a vote, or takes it back. If the database is away, this waits for it."""
        change = self._store.votes.add if up else self._store.votes.remove
        return await self._revote(line, lambda: change(line, voter))

    async def replace_votes(self, line: Line, user_ids: Iterable[int]) -> Line:
        """Makes these the line's Discord voters, as when reactions changed during a restart."""
        voters = list(user_ids)
        return await self._revote(line, lambda: self._store.votes.replace(line, voters))

    async def add(self, session: Session, text: str, *, author_id: int | None = None) -> Line:
        """A player's own line. A jam in progress also announces it, as a `LineShown`."""
        swearing = (await self._steering(session)).swearing
        line = await self._store.lines.add_own(
            session, text, author_id=author_id, swearing=swearing
        )
        if jam := self.of_session(session.id):
            if line.text not in jam.mind.lines.shown:
                jam.mind.note_shown([line.text])
                jam.show([line])
            await self._teach(jam)
        return line

    async def more(self, line: Line, *, follow: bool = False, count: int = 3) -> list[Line]:
        """Stored lines like this one, or that could follow it. A jam in progress announces them."""
        session = await self._reread(line.session_id)
        jam = self.of_session(session.id)
        task = MoreTask(
            text=line.text,
            mood=line.mood or Mood.nearest(0, 0),
            follow=follow,
            steering=await self._steering(session),
            show=count,
            seed=random.getrandbits(62),
            line_memory=jam.mind.lines if jam else await self._recall(session),
        )
        written = await self._worker.run(task, session.server_id)
        if not written.shown:
            raise UserError(written.note or "I found nothing fresh for that line: ask again.")
        lines = await self._store.lines.add_more(line, written)
        if jam:
            jam.mind.note_shown([line.text for line in lines])
            jam.show(lines)
        return lines

    async def close(self) -> None:
        """Discord jams are suspended, so that the bot can rejoin them; the others end."""
        jams = list(self)
        stops = (jam.stop(suspend=jam.session.voice_channel_id is not None) for jam in jams)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(CLOSING_SECONDS):
                    await asyncio.gather(*stops)
        finally:
            for jam in jams:
                jam.task.cancel()
            await asyncio.gather(*(jam.task for jam in jams), return_exceptions=True)

    @contextmanager
    def _one_a_server(self, server_id: int) -> Iterator[None]:
        if server_id != LOCAL_SERVER and (server_id in self._starting or self.of_server(server_id)):
            raise UserError("A jam is already going in this server: stop that one first.")
        self._starting.add(server_id)
        try:
            yield
        finally:
            self._starting.discard(server_id)

    def _follow(self, jam: Jam) -> Jam:
        def forget(_: object) -> None:
            metrics.JAMS.dec()
            if self._jams.get(jam.session.id) is jam:
                del self._jams[jam.session.id]

        metrics.JAMS.inc()
        self._jams[jam.session.id] = jam
        jam.task.add_done_callback(forget)
        return jam

    async def _reread(self, session_id: int) -> Session:
        """The caller holds a record of it, and so has passed a scope already."""
        return await self._store.sessions.get(Scope.host(), session_id)

    async def _steering(self, session: Session) -> Steering:
        """A server's rule on swearing is the one in force now, even for an old session."""
        jam = self.of_session(session.id)
        steering = jam.steering if jam else session.steering
        if session.server_id == LOCAL_SERVER:
            return steering
        server = await self._store.servers.get(session.server_id)
        return steering.model_copy(update={"swearing": server.swearing})

    async def _recall(self, session: Session) -> LineMemory:
        shown, liked = await self._store.lines.of(session), await self._store.lines.liked(session)
        memory = LineMemory().after_showing(*(line.text for line in shown))
        return memory.liking(*(line.text for line in liked))

    async def _revote(self, line: Line, change: Callable[[], Awaitable[Line]]) -> Line:
        # In turn, or a vote that waited for the database could land after its own withdrawal.
        async with self._voting.setdefault(line.id, asyncio.Lock()):
            line = await patiently(change)
            if jam := self.of_session(line.session_id):
                if line.shown and line.text not in jam.mind.lines.shown:
                    jam.mind.note_shown([line.text])  # a candidate that a vote brought out
                await self._teach(jam)
                jam.audience.tell(VoteChanged(line))
        return line

    async def _teach(self, jam: Jam) -> None:
        with suppress(StoreUnavailable):  # the next vote reads them all again
            liked = await self._store.lines.liked(jam.session)
            jam.mind.lines = jam.mind.lines.liking(*(line.text for line in liked))
