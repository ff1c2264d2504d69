"""The mix, kept only when a band asks: Ogg Opus, on the same clock as the session's lines.

A recording is a folder of parts, each named by when it starts. A pause or a restart begins a new
part, and the gap reads back as silence. PyAV is imported late, since most commands never need it.
"""

import asyncio
import contextlib
import logging
import shutil
import threading
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from weakref import WeakValueDictionary

from pydantic import PositiveFloat

from jamline.models.errors import UserError
from jamline.models.options import EnvSettings
from jamline.pipeline.audio import BYTES_A_SECOND, RATE
from jamline.pipeline.files import create_private_file, make_private_folder

if TYPE_CHECKING:
    from jamline.pipeline.opus import OpusWriter
    from jamline.pipeline.store.records import Line, Session

log = logging.getLogger(__name__)

LEAD_SECONDS = 2  # of music on either side of a line's own
_MB = 1_000_000
_GAP_SECONDS = 0.02


class RecordingOptions(EnvSettings):
    recordings_dir: Path | None = None  # by default, beside the SQLite file
    recording_days: PositiveFloat = 30
    recording_mb: PositiveFloat = 150  # for one session: about five hours
    recordings_total_mb: PositiveFloat = 10_000


class Recorder:
    """Keeps one jam's mix. It never stops a jam: when it cannot go on, `stopped` says why."""

    def __init__(self, folder: Path, most_bytes: float) -> None:
        self.stopped: str | None = None
        self._folder = folder
        self._room = most_bytes
        self._part: tuple[BinaryIO, OpusWriter] | None = None
        self._next = 0.0  # where the sound so far ends
        self._lock = threading.RLock()  # a cancelled write runs on in its thread

    async def write(self, start: float, pcm: bytes) -> None:
        """Adds sound in the format of `pipeline.audio`, `start` seconds into the session."""
        if pcm and not self.stopped:
            await asyncio.to_thread(self._write, start, pcm)

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    def erase(self) -> None:
        """Closes its part first, since Windows cannot delete an open file."""
        with self._lock:
            self._close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _write(self, start: float, pcm: bytes) -> None:
        from av import FFmpegError

        with self._lock:
            try:
                if not self._folder.is_dir():
                    self.stopped = "The recording was deleted, so the rest is not being kept."
                elif self._room <= 0:
                    self.stopped = "The recording is at its size limit, so the rest is not kept."
                else:
                    self._append(start, pcm)
            except (OSError, FFmpegError) as error:
                log.warning("Could not keep audio: %s", error)
                self.stopped = "The host's disk took no more audio, so the rest is not being kept."
        if self.stopped:
            self._close()

    def _append(self, start: float, pcm: bytes) -> None:
        from jamline.pipeline.opus import OpusWriter

        if self._part is None or abs(start - self._next) > _GAP_SECONDS:
            self._end_part()
            path = self._folder / f"{round(start * RATE):012}.opus"
            path.unlink(missing_ok=True)  # a restart may come within a part's first second
            file = create_private_file(path)
            self._part, self._next = (file, OpusWriter(file)), start
        file, writer = self._part
        size = file.tell()
        writer.write(pcm)
        self._room -= file.tell() - size
        self._next += len(pcm) / BYTES_A_SECOND

    def _end_part(self) -> None:
        if self._part:
            (file, writer), self._part = self._part, None
            with file:
                writer.close()

    def _close(self) -> None:
        from av import FFmpegError

        with self._lock, contextlib.suppress(OSError, FFmpegError):  # the pages so far still play
            self._end_part()


class Recordings:
    def __init__(self, folder: Path, options: RecordingOptions) -> None:
        self.folder = folder
        self.options = options
        self._recorders: WeakValueDictionary[str, Recorder] = WeakValueDictionary()  # by key

    async def recorder(self, session: "Session") -> Recorder:
        """For a session started with `recording`, new or resumed. Close it when the jam ends."""
        assert session.recording_key, "the band did not ask for a recording"
        folder = self.folder / session.recording_key

        def room() -> float:
            with contextlib.suppress(OSError):  # the recorder reports a missing folder
                make_private_folder(folder)
            return min(
                self.options.recording_mb * _MB - _size(folder),
                self.options.recordings_total_mb * _MB - _size(self.folder),
            )

        recorder = Recorder(folder, await asyncio.to_thread(room))
        self._recorders[session.recording_key] = recorder
        return recorder

    def has(self, session: "Session") -> bool:
        return bool(self._parts(session))

    async def seconds(self, session: "Session") -> int:
        """How far into the session the kept audio reaches."""
        parts = self._parts(session)
        return await asyncio.to_thread(_reach, parts[-1]) if parts else 0

    async def excerpt(self, session: "Session", line: "Line") -> bytes:
        """The music that prompted a line, as an Ogg Opus file."""
        start = max(0, line.start - LEAD_SECONDS)
        [audio] = await self.cut(session, start, line.start + line.seconds + LEAD_SECONDS)
        return audio

    async def cut(
        self,
        session: "Session",
        start: float = 0,
        end: float | None = None,
        *,
        most_bytes: int | None = None,
    ) -> list[bytes]:
        """A stretch, by default everything, as one Ogg Opus file or as many as the limit needs."""
        if not session.recording:
            raise UserError("No audio was kept for that session: start a jam with record on.")
        if not (parts := self._parts(session)):
            raise UserError(
                "That session's audio is gone: recordings are kept for"
                f" {self.options.recording_days:g} days unless they are deleted sooner."
            )
        if files := await asyncio.to_thread(_cut, parts, start, end, most_bytes):
            return files
        raise UserError("The recording does not reach that moment: choose an earlier one.")

    async def delete(self, key: str | None) -> bool:
        """Says whether there was anything to delete."""
        if key is None or not (self.folder / key).is_dir():
            return False
        recorder = self._recorders.get(key) or Recorder(self.folder / key, most_bytes=0)
        await asyncio.to_thread(recorder.erase)
        return True

    async def sweep(self, at: datetime) -> int:
        """Deletes the recordings that have expired, and says how many."""
        oldest = (at - timedelta(self.options.recording_days)).timestamp()
        # Only folders named as ours are: the host may have pointed us at one that holds more.
        folders = self.folder.glob("[0-9a-f]" * 24)
        return sum([await self.delete(each.name) for each in folders if _changed(each) < oldest])

    def _parts(self, session: "Session") -> list[Path]:
        key = session.recording_key
        return sorted((self.folder / key).glob("[0-9]*.opus")) if key else []


def _size(folder: Path) -> int:
    return sum(part.stat().st_size for part in folder.rglob("*.opus"))


def _changed(folder: Path) -> float:
    return max(path.stat().st_mtime for path in [*folder.glob("*.opus")] or [folder])


def _reach(part: Path) -> int:
    from jamline.pipeline.opus import PACKET_SAMPLES, read_packets

    packets = max((number + 1 for number, _ in read_packets(part)), default=0)
    return (int(part.stem) + packets * PACKET_SAMPLES) // RATE


def _timeline(parts: list[Path], first: int, last: float) -> Iterator[bytes]:
    """The packets numbered from `first` up to `last`, with silence where no part has one."""
    from jamline.pipeline.opus import PACKET_SAMPLES, SILENT_PACKET, read_packets

    offsets = [round(int(part.stem) / PACKET_SAMPLES) for part in parts]
    position = first
    for part, offset, following in zip(parts, offsets, [*offsets[1:], last], strict=True):
        end = min(following, last)
        if offset >= last or end <= position:
            continue
        for number, packet in read_packets(part, position - offset):
            if offset + number >= end:
                break
            if offset + number >= position:
                yield from [SILENT_PACKET] * (offset + number - position)
                yield packet
                position = offset + number + 1


def _cut(parts: list[Path], start: float, end: float | None, most_bytes: int | None) -> list[bytes]:
    from jamline.pipeline.opus import PACKETS_A_SECOND, join_packets

    last = float("inf") if end is None else round(end * PACKETS_A_SECOND)
    room = float("inf") if most_bytes is None else most_bytes - 1000  # less the headers
    files: list[bytes] = []
    held: list[bytes] = []
    size = 0
    for packet in _timeline(parts, round(start * PACKETS_A_SECOND), last):
        cost = len(packet) + len(packet) // 255 + 2  # with its share of Ogg's framing
        if held and size + cost > room:
            files.append(join_packets(held))
            held, size = [], 0
        held.append(packet)
        size += cost
    return [*files, join_packets(held)] if held else files
