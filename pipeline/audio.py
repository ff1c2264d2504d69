"""The one audio format that front ends hand to a jam: mono, 16-bit, 48 kHz, as bytes."""

import numpy as np
from numpy.typing import NDArray

RATE = 48_000
BYTES_A_SECOND = 2 * RATE
CLIP_SECONDS = 10
SHORTEST_CLIP_SECONDS = 4


def to_floats(pcm: bytes) -> NDArray[np.float32]:
    """From -1 to 1."""
    return np.frombuffer(pcm, np.int16).astype(np.float32) / np.float32(32768)
