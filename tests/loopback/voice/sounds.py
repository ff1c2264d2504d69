"""What players play: tones and Debian's rock songs, encoded as a Discord client would."""

from itertools import islice
from pathlib import Path

import av
import numpy as np

from jamline.pipeline.audio import RATE

SONGS = Path("/usr/share/games/fretsonfire/data/songs")


def tone(hertz, seconds, level=0.25):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def rock_song(index, seconds, start=30):
    """Two stems of one of the Frets on Fire songs: the band, and its guitar."""
    folders = sorted(path.parent for path in SONGS.rglob("guitar.ogg"))
    folder = folders[index % len(folders)]
    return [_excerpt(folder / name, start, seconds) for name in ("song.ogg", "guitar.ogg")]


def _excerpt(path, start, seconds):
    resampler = av.AudioResampler("flt", "mono", RATE, frame_size=RATE // 10)
    with av.open(path) as file:
        file.seek(round(start * av.time_base))
        tenths = (part for frame in file.decode(audio=0) for part in resampler.resample(frame))
        parts = [part.to_ndarray()[0] for part in islice(tenths, round(seconds * 10))]
    return np.concatenate(parts) / 2  # mastered songs peak above full scale in mono


def encode(samples, milliseconds=20, layout="mono"):
    """Opus packets at 64 kbps for mono samples between -1 and 1."""
    codec = av.CodecContext.create("libopus", "w")
    codec.sample_rate, codec.layout, codec.format, codec.bit_rate = RATE, layout, "flt", 64_000
    codec.options = {"frame_duration": str(milliseconds), "compression_level": "3"}
    interleaved = np.repeat(np.clip(samples, -1, 1), codec.layout.nb_channels).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(interleaved[None], format="flt", layout=layout)
    frame.sample_rate = RATE
    return [bytes(packet) for packet in codec.encode(frame)]
