"""What a jam remembers, and what it asks of the worker for each clip."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass

from jamline.models.hearing import EarMemory, Heard, Sound
from jamline.models.lines import Candidate, LineMemory, Written
from jamline.models.steering import Steering
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.clips import Clip
from jamline.pipeline.tasks import CANDIDATES, ClipTask, Worker
from jamline.pipeline.workers.shedding import LiveClipTask


@dataclass(frozen=True, slots=True)
class Listening:
    """How a jam listens; unlike its steering, this never changes."""

    live: bool = True  # False for a recording, which may wait and so skips nothing
    candidates: int = CANDIDATES
    seed: int | None = None


class Mind:
    def __init__(
        self, worker: Worker, server: int, steering: Steering, how: Listening, lines: LineMemory
    ) -> None:
        self.steering = steering
        self.lines = lines
        self._worker = worker
        self._server = server
        self._how = how
        self._ear = EarMemory()
        self._random = random.Random(how.seed)
        self._unshown_since: float | None = None  # the start of music that has had no line yet

    async def hear(self, clip: Clip) -> tuple[Heard, Written]:
        """What comes back holds no memory, since it may wait long for the database."""
        steering = self.steering
        since = clip.start if self._unshown_since is None else self._unshown_since
        due = clip.end - since > steering.every - 1 or clip.seconds < CLIP_SECONDS
        task = (LiveClipTask if self._how.live else ClipTask)(
            pcm=await asyncio.to_thread(clip.for_ear),
            steering=steering,
            show=steering.lines if due else 0,
            candidates=self._how.candidates if steering.lines else 0,
            seed=self._random.getrandbits(62),
            ear_memory=self._ear,
            line_memory=self.lines,
        )
        result = await self._worker.run(task, self._server)
        self._ear = result.ear_memory
        if result.heard.sound is Sound.MUSIC:
            self._unshown_since = None if due else since
        # A vote, a player's line or new wishes may have come in meanwhile.
        spare = result.written.memory.spare if steering is self.steering else ()
        newer = {"shown": self.lines.shown, "liked": self.lines.liked, "spare": spare}
        self.lines = result.written.memory.model_copy(update=newer)
        self.note_shown([line.text for line in result.written.shown])
        return result.heard, result.written.model_copy(update={"memory": LineMemory()})

    def steer(self, steering: Steering) -> None:
        self.steering = steering
        self.lines = self.lines.model_copy(update={"spare": ()})  # written to the old wishes

    def note_shown(self, texts: Sequence[str]) -> None:
        self.lines = self.lines.after_showing(*texts)

    def overdue(self, position: float) -> tuple[Candidate, ...]:
        """At a slow pace, the best lines of music that stopped before its turn came."""
        since = self._unshown_since
        if since is None or position - since <= self.steering.every - 1:
            return ()
        self._unshown_since = None
        fresh = [line for line in self.lines.spare if line.text not in self.lines.shown]
        best = tuple(fresh[: self.steering.lines])
        self.note_shown([line.text for line in best])
        return best
