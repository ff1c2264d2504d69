"""The work that a jam hands to a worker. A worker keeps nothing from one task to the next."""

from abc import abstractmethod
from enum import StrEnum
from typing import ClassVar, Generic, Protocol, TypeVar

from jamline.models.hearing import EarMemory, Heard, Sound
from jamline.models.lines import LineMemory, Written
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.models.values import Value
from jamline.pipeline.audio import to_floats

CANDIDATES = 100

Result = TypeVar("Result", bound=Value)


class Lane(StrEnum):
    LIVE = "live"
    STUDIO = "studio"  # songs and covers, in a process of their own so that lines never wait


class Task(Value, Generic[Result]):
    """`perform` runs in the worker and imports its models there: the bot never loads torch."""

    lane: ClassVar[Lane] = Lane.LIVE

    @abstractmethod
    def perform(self, shelf: Shelf) -> Result: ...


class Worker(Protocol):
    async def run(self, task: Task[Result], server: int = 0) -> Result:
        """Performs a task, taking turns fairly between servers."""
        ...


class ClipResult(Value):
    heard: Heard
    ear_memory: EarMemory
    written: Written


class ClipTask(Task[ClipResult]):
    pcm: bytes  # mono, 16-bit, at EAR_RATE
    steering: Steering
    show: int  # how many lines to show now; with 0 the best are kept as spares
    candidates: int = CANDIDATES  # 0 only listens
    good_enough: float | None = None  # a spare line with this score will do
    seed: int
    ear_memory: EarMemory = EarMemory()
    line_memory: LineMemory = LineMemory()

    def perform(self, shelf: Shelf) -> ClipResult:
        from jamline.models.ear import Ear

        samples = to_floats(self.pcm)
        heard, ear_memory = shelf.get(Ear).hear(samples, self.ear_memory)
        written = Written(memory=self.line_memory)
        if heard.sound is Sound.MUSIC and self.candidates:
            from jamline.models.writing.writer import Writer

            written = shelf.get(Writer).for_clip(
                heard,
                samples,
                self.steering,
                self.line_memory,
                show=self.show,
                candidates=self.candidates,
                seed=self.seed,
                good_enough=self.good_enough,
            )
        return ClipResult(heard=heard, ear_memory=ear_memory, written=written)


class MoreTask(Task[Written]):
    """More lines like one, or lines that could follow it and rhyme."""

    text: str
    mood: Mood
    follow: bool
    steering: Steering
    show: int = 3
    seed: int
    line_memory: LineMemory = LineMemory()

    def perform(self, shelf: Shelf) -> Written:
        from jamline.models.writing.writer import Writer

        return shelf.get(Writer).more(
            self.text,
            self.mood,
            self.steering,
            self.line_memory,
            follow=self.follow,
            show=self.show,
            candidates=CANDIDATES,
            seed=self.seed,
        )
