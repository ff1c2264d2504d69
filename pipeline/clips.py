"""Cuts a stream of audio into the clips that the ear hears."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from jamline.models.hearing import EAR_RATE
from jamline.pipeline.audio import BYTES_A_SECOND, CLIP_SECONDS, RATE

_CLIP_BYTES = CLIP_SECONDS * BYTES_A_SECOND
_MOST_LIVE = 6


@dataclass(frozen=True, slots=True)
class Clip:
    start: float  # seconds into the jam
    pcm: bytes

    @property
    def seconds(self) -> float:
        return len(self.pcm) / BYTES_A_SECOND

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def for_ear(self) -> bytes:
        samples = np.frombuffer(self.pcm, np.int16)
        # As floats, since soxr dithers 16-bit output at random and a seed should repeat a run.
        resampled = soxr.resample(samples.astype(np.float32), RATE, EAR_RATE)
        return bytes(resampled.round().clip(-32768, 32767).astype(np.int16).tobytes())


class Slicer:
    """Cuts by size, not by the clock, since packets come in bursts."""

    def __init__(self, start: float = 0) -> None:
        self._start = start
        self._held = bytearray()

    @property
    def position(self) -> float:
        return self._start + len(self._held) / BYTES_A_SECOND

    def push(self, chunk: bytes) -> Iterator[Clip]:
        self._held += chunk
        while len(self._held) >= _CLIP_BYTES:
            yield self.cut()

    def cut(self) -> Clip:
        """The next clip, even if it is not yet whole."""
        clip = Clip(self._start, bytes(self._held[: min(_CLIP_BYTES, len(self._held) // 2 * 2)]))
        del self._held[: len(clip.pcm)]
        self._start = clip.end
        return clip


class Backlog:
    """Clips on their way to a slower stage. A live jam drops the oldest; a recording waits."""

    def __init__(self, *, live: bool) -> None:
        self._live = live
        self._clips: deque[tuple[Clip, float]] = deque(maxlen=_MOST_LIVE if live else None)
        self._changed = asyncio.Event()
        self._closed = False

    def put(self, clip: Clip) -> None:
        self._clips.append((clip, asyncio.get_running_loop().time()))
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    async def room(self) -> None:
        await self._until(lambda: self._live or not self._clips)

    async def __aiter__(self) -> AsyncIterator[tuple[Clip, float]]:
        """Each clip, with the loop's time when it was put."""
        while True:
            await self._until(lambda: self._closed or bool(self._clips))
            if not self._clips:
                return
            self._changed.set()
            yield self._clips.popleft()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()
