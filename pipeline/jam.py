"""The one jam loop. Its stages run side by side, so that a slow one never holds up the audio:

read ─ hear ─ keep, then show
     └ record
"""

import asyncio
import logging
import math
from collections.abc import AsyncIterable, Awaitable, Callable, Sequence

from jamline.models.errors import UserError
from jamline.models.hearing import Heard, Sound
from jamline.models.lines import LineMemory, Written
from jamline.models.steering import Steering
from jamline.pipeline import jam_events as events
from jamline.pipeline import metrics
from jamline.pipeline.audio import CLIP_SECONDS, SHORTEST_CLIP_SECONDS
from jamline.pipeline.clips import Backlog, Clip, Slicer
from jamline.pipeline.jam_events import Topic
from jamline.pipeline.jam_keeper import Keeper
from jamline.pipeline.jam_mind import Listening, Mind
from jamline.pipeline.store import Line, LineFilter, Mark, Session, Store, Which
from jamline.pipeline.tasks import Worker

STALE_SECONDS = 15  # a live clip that has waited this long is skipped: the band has moved on
DEADLINE_SECONDS = 30  # for the worker's answer to a live clip
QUIET_SECONDS = 60
STOP_SECONDS = 45

BEHIND = "I fell behind and skipped some of the music: the host's machine is too busy."
NOTHING_HEARD = (
    "I have heard nothing for a minute. If you are playing, check that you are not muted and that"
    " noise suppression is off."
)
FAILED = "Something went wrong, and the jam has ended: the host's log says why."

log = logging.getLogger(__name__)


def pause_note(session: Session) -> str:
    """Where a pause is noted, so that a restart does not end it."""
    return f"paused:{session.id}"


class Jam:
    """Made by `Jams`. Subscribe before your next `await`, and you miss nothing."""

    def __init__(
        self,
        store: Store,
        worker: Worker,
        session: Session,
        audio: AsyncIterable[bytes],
        how: Listening,
        memory: LineMemory,
        *,
        paused: bool = False,
        start: float = 0,
    ) -> None:
        self.session = session
        self.heard: Heard | None = None  # in the latest clip
        self.audience = events.Audience()
        self.mind = Mind(worker, session.server_id, session.steering, how, memory)
        self._store = store
        self._live = how.live
        self._paused = paused
        self._slicer = Slicer(start)
        self._to_hear, self._to_record = Backlog(live=how.live), Backlog(live=how.live)
        self._keeper = Keeper(self.audience, live=how.live)
        self._stopping = asyncio.Event()
        self._suspending = False
        self._error: str | None = None
        self._quiet_s = 0.0
        self._last_music = 0.0
        self.task = asyncio.create_task(self._run(audio), name=f"jam {session.id}")

    @property
    def steering(self) -> Steering:
        return self.mind.steering

    @property
    def paused(self) -> bool:
        return self._paused

    @property
    def position(self) -> float:
        """Seconds of audio so far: the clock of its lines, marks and recording."""
        return self._slicer.position

    def subscribe(self) -> events.Subscription:
        return self.audience.subscribe()

    async def steer(self, steering: Steering) -> None:
        """From the next clip on. Build it with `jam.steering.changed(...)`."""
        self._require_running()
        self.mind.steer(steering)
        self.audience.forget(Topic.WISHES)
        self.audience.tell(events.Steered(steering))

        async def write() -> None:
            self.session = await self._store.sessions.steer(self.session, steering)

        await self._keeper.put_and_settle(write)

    async def pause(self) -> None:
        """Time runs on, but the audio is dropped as it arrives: neither heard nor recorded."""
        await self._set_paused(True)

    async def resume(self) -> None:
        await self._set_paused(False)

    async def mark(self, note: str = "", *, author_id: int | None = None) -> Mark:
        self._require_running()
        mark = await self._store.marks.add(self.session, self.position, note, author_id=author_id)
        self.audience.tell(events.Marked(mark))
        return mark

    async def stop(self, *, suspend: bool = False) -> events.Ended:
        """Finishes the audio so far. A suspended jam's session stays open, to be resumed."""
        if not self._stopping.is_set():
            self._suspending = suspend
            self._stopping.set()
        await asyncio.wait([self.task], timeout=STOP_SECONDS)
        if not self.task.done():
            raise UserError("I have stopped listening, and will save the last lines when I can.")
        return self.task.result()

    async def ended(self) -> events.Ended:
        return await asyncio.shield(self.task)

    def show(self, lines: Sequence[Line]) -> None:
        metrics.LINES.inc(len(lines))
        for line in lines:
            self.audience.tell(events.LineShown(line))

    def _require_running(self) -> None:
        if self._stopping.is_set():
            raise UserError("That jam has ended: start a new one.")

    async def _set_paused(self, paused: bool) -> None:
        self._require_running()
        if paused != self._paused:
            self._paused = paused
            self.audience.tell(events.Paused(paused))
            key, value = pause_note(self.session), "yes" * paused
            await self._keeper.put_and_settle(lambda: self._store.notes.set(key, value))

    async def _run(self, audio: AsyncIterable[bytes]) -> events.Ended:
        keeping = asyncio.create_task(self._keeper.run())
        listening = asyncio.create_task(self._listen(audio))
        try:
            await asyncio.wait([keeping, listening], return_when=asyncio.FIRST_COMPLETED)
            await self._guarded(lambda: keeping)
        except asyncio.CancelledError:  # the program is ending, and can wait no longer
            log.warning("Session %d ended before all of it was saved", self.session.id)
            self._error = "I had to stop before the last of the jam was saved."
        self._stopping.set()
        for task in (keeping, listening):
            task.cancel()
        await asyncio.wait([keeping, listening])
        ended = events.Ended(self.session, self._error, self._suspending)
        self.audience.tell(ended)
        return ended

    async def _guarded(self, stage: Callable[[], Awaitable[object]]) -> None:
        """A stage that fails ends the jam, but what the others hold is still saved."""
        try:
            await stage()
        except Exception as error:
            if not isinstance(error, UserError):
                log.exception("Session %d failed", self.session.id)
            self._error = self._error or (str(error) if isinstance(error, UserError) else FAILED)
            self._stopping.set()

    async def _listen(self, audio: AsyncIterable[bytes]) -> None:
        start = self.position
        async with asyncio.TaskGroup() as stages:
            reading = stages.create_task(self._guarded(lambda: self._read(audio)))
            reading.add_done_callback(lambda _: self._stopping.set())
            stages.create_task(self._guarded(lambda: self._hear(start)))
            if self.session.recording:
                stages.create_task(self._guarded(self._record))
            await self._stopping.wait()
            reading.cancel()
            await asyncio.wait([reading])
            self._hand_on(self._slicer.cut())
            self._to_hear.close()
            self._to_record.close()
        await self._keeper.put(self._close_session)
        await self._keeper.close()

    async def _read(self, audio: AsyncIterable[bytes]) -> None:
        async for chunk in audio:
            for clip in self._slicer.push(bytes(len(chunk)) if self._paused else chunk):
                self._hand_on(clip)
                await self._to_hear.room()
                await self._to_record.room()

    def _hand_on(self, clip: Clip) -> None:
        if clip.seconds >= SHORTEST_CLIP_SECONDS:  # the last chord deserves a line too
            self._to_hear.put(clip)
        if self.session.recording:
            self._to_record.put(clip)

    async def _record(self) -> None:
        recorder = await self._store.recordings.recorder(self.session)
        try:
            async for clip, _ in self._to_record:
                if not recorder.stopped:
                    await recorder.write(clip.start, clip.pcm)
                    if recorder.stopped:
                        self.audience.notify(Topic.RECORDING, recorder.stopped)
        finally:
            await recorder.close()

    async def _hear(self, start: float) -> None:
        clock = asyncio.get_running_loop().time
        expected = start
        async for clip, arrived in self._to_hear:
            for _ in range(round((clip.start - expected) / CLIP_SECONDS)):  # the backlog overflowed
                self._skip(Topic.BEHIND, BEHIND)
            expected = clip.end
            began = clock()
            if self._live and began - arrived > STALE_SECONDS:
                self._skip(Topic.BEHIND, BEHIND)
            elif result := await self._ask_worker(clip):
                await self._accept(clip, *result, took_s=clock() - began, arrived=arrived)
            await self._show_overdue(clip.end)
        await self._show_overdue(math.inf)

    async def _ask_worker(self, clip: Clip) -> tuple[Heard, Written] | None:
        if self._paused and clip.pcm.count(0) == len(clip.pcm):
            return Heard(sound=Sound.SILENCE), Written()
        if not self._live:
            return await self.mind.hear(clip)
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await self.mind.hear(clip)
        except TimeoutError:
            self._skip(Topic.BEHIND, BEHIND)
        except UserError as error:
            self._skip(Topic.MODELS, str(error))
        return None

    def _skip(self, topic: Topic, text: str) -> None:
        metrics.CLIPS_SKIPPED.inc()
        self.audience.notify(topic, text)

    async def _accept(
        self, clip: Clip, heard: Heard, written: Written, *, took_s: float, arrived: float
    ) -> None:
        self.heard = heard
        start, seconds, finished = clip.start, clip.seconds, len(written.candidates)
        metrics.CLIPS.labels(heard.sound).inc()
        metrics.CANDIDATES.inc(finished)
        if heard.sound is Sound.MUSIC:
            self._last_music = start
        self._watch_for_quiet(heard, seconds)

        async def write() -> None:
            lines = await self._store.lines.add_clip(self.session, start, seconds, heard, written)
            if self._live:
                metrics.CLIP_SECONDS.observe(asyncio.get_running_loop().time() - arrived)
            self.audience.tell(events.ClipHeard(start, seconds, heard, (*lines,), finished, took_s))
            self.show(lines)
            if written.note:
                self.audience.notify(Topic.WISHES, written.note)

        await self._keeper.put(write)

    def _watch_for_quiet(self, heard: Heard, seconds: float) -> None:
        if self._live and self._quiet_s < QUIET_SECONDS:  # then it has been said
            quiet = heard.sound is Sound.SILENCE and not self._paused
            self._quiet_s = self._quiet_s + seconds if quiet else 0
            if self._quiet_s >= QUIET_SECONDS:
                self.audience.notify(Topic.NOTHING_HEARD, NOTHING_HEARD)

    async def _show_overdue(self, position: float) -> None:
        if not (spares := self.mind.overdue(position)):
            return
        only = LineFilter(Which.ALL, minute=int(self._last_music // 60))

        async def write() -> None:
            for last in (await self._store.lines.of(self.session, only))[-1:]:
                self.show(await self._store.lines.add_more(last, Written(shown=spares)))

        await self._keeper.put(write)

    async def _close_session(self) -> None:
        if not self._suspending:
            self.session = await self._store.sessions.end(self.session)
            if self._paused:
                await self._store.notes.set(pause_note(self.session), "")
