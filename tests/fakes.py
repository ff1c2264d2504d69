"""Stand-ins for the models, and audio to feed a jam with."""

import asyncio
import itertools
import socket
from dataclasses import dataclass, field

import numpy as np

from jamline.models.hearing import Heard, Sound
from jamline.models.lines import Candidate, Written
from jamline.models.moods import Mood
from jamline.pipeline.audio import BYTES_A_SECOND, RATE
from jamline.pipeline.tasks import ClipResult, ClipTask, MoreTask

MUSIC = Heard(
    sound=Sound.MUSIC, valence=-0.1, arousal=-0.45, mood=Mood.WISTFUL, bpm=84.0, key="A minor"
)


def tone(seconds):
    """Audio that the fake worker hears as music."""
    wave = np.sin(2 * np.pi * 220 * np.arange(round(seconds * RATE)) / RATE)
    return (8000 * wave).astype(np.int16).tobytes()


def silence(seconds):
    return bytes(2 * round(seconds * RATE))


async def play(*parts, real_time=False):
    """Hands audio over a second at a time."""
    for part in parts:
        for first in range(0, len(part), BYTES_A_SECOND):
            await asyncio.sleep(1 if real_time else 0)
            yield part[first : first + BYTES_A_SECOND]


class Band:
    """Live audio that a test plays piece by piece. It never ends by itself."""

    def __init__(self):
        self._parts = asyncio.Queue()

    async def play(self, pcm):
        """Returns once the jam has taken it."""
        self._parts.put_nowait(pcm)
        await self._parts.join()

    async def __aiter__(self):
        while True:
            part = await self._parts.get()
            try:
                yield part
            finally:
                self._parts.task_done()


def of_kind(events, kind):
    return [event for event in events if isinstance(event, kind)]


@dataclass
class FakeWorker:
    """Hears any sound as wistful music, and writes "Line 1", "Line 2" and so on, never twice."""

    delay_s: float = 0  # lets a test play a slow model
    finished: int = 8  # candidates a task
    note: str | None = None
    failures: list = field(default_factory=list)  # raised by the next tasks, one each
    answers: dict = field(default_factory=dict)  # for other kinds of task: type -> function(task)
    tasks: list = field(default_factory=list)  # every task that it was given
    _numbers: itertools.count = field(default_factory=lambda: itertools.count(1))

    async def run(self, task, server=0):
        self.tasks.append(task)
        await asyncio.sleep(self.delay_s)
        if self.failures:
            raise self.failures.pop(0)
        if type(task) in self.answers:
            return self.answers[type(task)](task)
        if isinstance(task, MoreTask):
            return self._write(task, task.mood)
        assert isinstance(task, ClipTask), f"Add an answer for {type(task).__name__}"
        loud = np.abs(np.frombuffer(task.pcm, np.int16)).max() > 100
        writes = loud and task.candidates
        return ClipResult(
            heard=MUSIC if loud else Heard(sound=Sound.SILENCE),
            ear_memory=task.ear_memory,
            written=self._write(task, MUSIC.mood) if writes else Written(memory=task.line_memory),
        )

    def _write(self, task, mood):
        candidates = tuple(
            Candidate(text=f"Line {next(self._numbers)}", mood=mood, score=0.9 - rank / 200)
            for rank in range(self.finished)
        )
        shown = candidates[: task.show]
        memory = task.line_memory.after_showing(*(line.text for line in shown))
        memory = memory.model_copy(update={"spare": candidates[task.show :]})
        return Written(candidates=candidates, shown=shown, note=self.note, memory=memory)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def until(condition, seconds=60):
    """Waits for something that gives no signal of its own."""
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
