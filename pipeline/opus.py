"""Ogg Opus files, written as sound comes and cut without being encoded again."""

import io
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from jamline.pipeline.audio import RATE

BIT_RATE = 64_000
PACKET_SAMPLES = 960  # 20 ms
PACKETS_A_SECOND = RATE // PACKET_SAMPLES
SILENT_PACKET = b"\xf8\xff\xfe"
_ENCODER_DELAY = 312  # samples: libopus dates its packets this much early
_TICK = Fraction(1, RATE)


class OpusWriter:
    """Each second of sound reaches the file as a whole page, so a crash loses only the last two."""

    def __init__(self, file: BinaryIO) -> None:
        self._container = av.open(file, "w", format="ogg", options={"flush_packets": "1"})
        self._stream = self._container.add_stream("libopus", rate=RATE, layout="mono")
        self._stream.bit_rate = BIT_RATE
        self._stream.time_base = _TICK
        self.samples = 0

    def write(self, pcm: bytes) -> None:
        samples = np.frombuffer(pcm, np.int16).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
        frame.rate, frame.time_base, frame.pts = RATE, _TICK, self.samples
        self.samples += frame.samples
        self._container.mux(self._stream.encode(frame))

    def copy(self, data: bytes) -> None:
        """Adds a packet that is encoded already."""
        packet = av.Packet(data)
        packet.stream, packet.time_base, packet.duration = self._stream, _TICK, PACKET_SAMPLES
        packet.pts = packet.dts = self.samples - _ENCODER_DELAY
        self.samples += PACKET_SAMPLES
        self._container.mux(packet)

    def close(self, *, drain: bool = True) -> None:
        if drain and self.samples:
            self._container.mux(self._stream.encode(None))
        self._container.close()


def read_packets(path: Path, skip: int = 0) -> Iterator[tuple[int, bytes]]:
    """A file's numbered packets, from about number `skip` to its end or to where a crash cut it."""
    try:
        with av.open(str(path), format="ogg") as container:
            if skip > 2 * PACKETS_A_SECOND:
                target = (skip - PACKETS_A_SECOND) * PACKET_SAMPLES
                container.seek(target, stream=container.streams.audio[0])
            for packet in container.demux(audio=0):
                if packet.size and packet.pts is not None:
                    yield round(packet.pts / PACKET_SAMPLES), bytes(packet)
    except av.FFmpegError:
        return


def join_packets(packets: Iterable[bytes]) -> bytes:
    file = io.BytesIO()
    writer = OpusWriter(file)
    for packet in packets:
        writer.copy(packet)
    writer.close(drain=False)
    return file.getvalue()
