"""Cuts a stream of audio into the clips that the ear hears."""

from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass

import numpy as np
import soxr

from jamline.models.hearing import EAR_RATE
from jamline.pipeline.audio import BYTES_A_SECOND, CLIP_SECONDS, RATE, SHORTEST_CLIP_SECONDS

_CLIP_BYTES = CLIP_SECONDS * BYTES_A_SECOND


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
        samples = np.frombuffer(self.pcm, np.int16, len(self.pcm) // 2)
        # As floats, since soxr dithers 16-bit output at random and a seed should repeat a run.
        resampled = soxr.resample(samples.astype(np.float32), RATE, EAR_RATE)
        return bytes(resampled.round().clip(-32768, 32767).astype(np.int16).tobytes())


async def slice_clips(audio: AsyncIterable[bytes], start: float = 0) -> AsyncIterator[Clip]:
    held = bytearray()
    async for chunk in audio:
        held += chunk
        while len(held) >= _CLIP_BYTES:  # by size: packets come in bursts
            yield Clip(start, bytes(held[:_CLIP_BYTES]))
            del held[:_CLIP_BYTES]
            start += CLIP_SECONDS
    if len(held) >= SHORTEST_CLIP_SECONDS * BYTES_A_SECOND:  # the last chord deserves a line too
        yield Clip(start, bytes(held))
