"""Reads a recording, of any kind that FFmpeg knows, as the audio that a jam takes."""

import asyncio
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from jamline.models.errors import UserError
from jamline.pipeline.audio import BYTES_A_SECOND, RATE, SHORTEST_CLIP_SECONDS
from jamline.pipeline.files import is_file

_BLOCK_BYTES = 5 * BYTES_A_SECOND
_LONGEST_FILLED_GAP_SECONDS = 60
_SHORTEST_GAP_SECONDS = 0.2


def check_recording(path: Path) -> None:
    """Refuses a file that holds no readable audio, before any time is spent on it."""
    with closing(decode(path)) as blocks:
        if len(next(blocks)) < SHORTEST_CLIP_SECONDS * BYTES_A_SECOND:
            raise UserError(
                f"{path} is too short: I need {SHORTEST_CLIP_SECONDS} seconds of music."
            )


async def read_recording(path: Path) -> AsyncIterator[bytes]:
    blocks = decode(path)
    while block := await asyncio.to_thread(next, blocks, b""):
        yield block


def decode(path: Path) -> Generator[bytes, None, None]:
    """A few seconds at a time, so that a rehearsal of any length takes little memory."""
    held, found = bytearray(), False
    try:
        if not path.is_file() and path.stat():
            raise UserError(f"{path} is not a file: name the recordings themselves.")
        # Opened here, so that FFmpeg never takes a name for an address or follows a playlist.
        with (
            path.open("rb") as file,
            av.open(
                file, "r", options={"protocol_whitelist": "none"}, metadata_errors="replace"
            ) as container,
        ):
            for pcm in _mono(_frames(container)):
                held += pcm
                found = True
                if len(held) >= _BLOCK_BYTES:
                    yield bytes(held)
                    held.clear()
    except av.FFmpegError:
        if found:
            raise UserError(
                f"{path} is damaged part of the way through: export it again."
            ) from None
    except OSError as error:
        if not is_file(path) or isinstance(error, PermissionError):
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        if found:
            raise UserError(f"Reading {path} failed part of the way through: try again.") from None
    if not found:
        raise UserError(f"{path} holds no audio that I can read: export it as WAV, FLAC or MP3.")
    if held:
        yield bytes(held)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    stream = container.streams.best("audio")
    if not isinstance(stream, AudioStream):
        return
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # a damaged packet, or a tag where two files were joined


def _mono(frames: Iterator[av.AudioFrame]) -> Iterator[bytes]:
    resampler, shape, due = None, None, None
    for frame in frames:
        # A stream may change its rate or channels midway, and a resampler takes only one kind.
        if resampler is None or shape != (frame.format.name, frame.layout.name, frame.rate):
            if resampler is not None:
                yield from map(_mixed, resampler.resample(None))
            shape = frame.format.name, frame.layout.name, frame.rate
            resampler = av.AudioResampler("flt", frame.layout, RATE)
        if frame.time is not None:
            gap = 0 if due is None else frame.time - due
            if _SHORTEST_GAP_SECONDS < gap < _LONGEST_FILLED_GAP_SECONDS:
                yield bytes(2 * round(gap * RATE))  # so that later times match a player's
            due = frame.time + frame.samples / frame.rate
        yield from map(_mixed, resampler.resample(frame))
    if resampler is not None:
        yield from map(_mixed, resampler.resample(None))


def _mixed(frame: av.AudioFrame) -> bytes:
    """Every channel counts alike: those of a multitrack recorder are not loudspeakers."""
    channels = frame.layout.nb_channels
    samples = np.nan_to_num(frame.to_ndarray().reshape(-1, channels), posinf=1, neginf=-1)
    mono = samples @ np.full(channels, 32768 / channels, np.float32)
    return bytes(mono.round().clip(-32768, 32767).astype(np.int16).tobytes())
