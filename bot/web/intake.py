"""Sound from a page, as the audio that a jam takes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import soxr
from aiohttp import web

from jamline.bot.web.gate import Refused
from jamline.models.errors import UserError
from jamline.pipeline.audio import BYTES_A_SECOND, RATE
from jamline.pipeline.decoding import check_recording, read_recording

PATIENCE_SECONDS = 120  # for a page that has stopped sending
_MB = 1_000_000


class Microphone:
    """Each piece says where it belongs, so a page may send one again when it gets no answer."""

    def __init__(self) -> None:
        self.received = 0  # bytes
        self._pieces: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._rate = RATE
        self._resampler: soxr.ResampleStream | None = None

    def put(self, at: int, pcm: bytes, rate: int) -> None:
        """Takes mono, 16-bit sound at the input's own rate, which not every browser can change."""
        if at % 2 or len(pcm) % 2 or not 0 <= at <= self.received:
            raise UserError("Some of the sound went missing on its way: reload the page.")
        if rate != self._rate:
            self._rate = rate
            self._resampler = soxr.ResampleStream(rate, RATE, 1, "int16")
        if fresh := pcm[self.received - at :]:
            self.received += len(fresh)
            if self._resampler:
                fresh = self._resampler.resample_chunk(np.frombuffer(fresh, np.int16)).tobytes()
            self._pieces.put_nowait(fresh)

    def end(self) -> None:
        self._pieces.put_nowait(None)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with suppress(TimeoutError):
            while (
                piece := await asyncio.wait_for(self._pieces.get(), PATIENCE_SECONDS)
            ) is not None:
                yield piece


class Upload:
    """A recording, heard at its own pace while the page plays it. It is deleted afterwards."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._folder = tempfile.TemporaryDirectory(prefix="jamline-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name) / "recording"
        self._hurry = asyncio.Event()

    async def receive(self, request: web.Request, most_mb: float) -> None:
        too_large = Refused(413, f"Choose a recording under {most_mb:g} MB, or use jamline listen.")
        if (request.content_length or 0) > most_mb * _MB:
            raise too_large
        try:
            with self._path.open("wb") as file:
                while chunk := await asyncio.wait_for(request.content.readany(), PATIENCE_SECONDS):
                    if file.tell() + len(chunk) > most_mb * _MB:
                        raise too_large
                    await asyncio.to_thread(file.write, chunk)
        except (ConnectionError, TimeoutError):
            raise UserError("The recording stopped arriving: choose it again.") from None
        except OSError as error:
            raise UserError(f"I could not hold the recording: {error.strerror}.") from None
        try:
            await asyncio.to_thread(check_recording, self._path)
        except UserError as error:
            raise self._by_its_name(error) from None

    def hurry(self) -> None:
        """The rest is heard as fast as the models go."""
        self._hurry.set()

    def discard(self) -> None:
        self._folder.cleanup()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        clock = asyncio.get_running_loop().time
        due = clock()
        try:
            async for block in read_recording(self._path):
                for first in range(0, len(block), BYTES_A_SECOND):
                    piece = block[first : first + BYTES_A_SECOND]
                    due += len(piece) / BYTES_A_SECOND
                    if not self._hurry.is_set():
                        with suppress(TimeoutError):
                            await asyncio.wait_for(self._hurry.wait(), due - clock())
                    yield piece
        except UserError as error:
            raise self._by_its_name(error) from None

    def _by_its_name(self, error: UserError) -> UserError:
        return UserError(str(error).replace(str(self._path), self._name))
