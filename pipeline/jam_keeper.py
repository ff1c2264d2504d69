"""A jam's writes to the store, made in order and repeated for as long as the database is away."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from jamline.pipeline import metrics
from jamline.pipeline.jam_events import Audience, Topic
from jamline.pipeline.store import StoreUnavailable

Answer = TypeVar("Answer")
Write = Callable[[], Awaitable[object]]

MOST_WRITES = 720  # two hours of clips
RECORDING_PATIENCE_SECONDS = 60  # a recording can be played again; a jam cannot
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.25, 5
_BRIEF_SECONDS = 3

AWAY = "The database is away. I am still listening, and your lines will come when it is back."
BACK = "The database is back: saving the lines that were waiting."

log = logging.getLogger(__name__)


async def patiently(
    call: Callable[[], Awaitable[Answer]],
    seconds: float = 600,
    on_long_wait: Callable[[], None] = lambda: None,
) -> Answer:
    """Repeats a store call, which must be safe to repeat, until the database answers."""
    clock = asyncio.get_running_loop().time
    began, wait_s = clock(), _FIRST_WAIT_SECONDS
    while True:
        try:
            return await call()
        except StoreUnavailable as error:
            if clock() - began >= seconds:
                raise
            if wait_s == _FIRST_WAIT_SECONDS:
                log.warning("%s", error)
            if clock() - began >= _BRIEF_SECONDS:
                on_long_wait()
        metrics.STORE_RETRIES.inc()
        await asyncio.sleep(wait_s)
        wait_s = min(2 * wait_s, _LONGEST_WAIT_SECONDS)


class Keeper:
    def __init__(self, audience: Audience, *, live: bool) -> None:
        self._audience = audience
        self._patience_s = math.inf if live else RECORDING_PATIENCE_SECONDS
        self._writes: asyncio.Queue[Write | None] = asyncio.Queue(MOST_WRITES if live else 4)
        self._away = False

    async def put(self, write: Write) -> None:
        await self._writes.put(write)

    async def put_and_settle(self, write: Write) -> None:
        """Returns when it is written, or soon anyway if the database is away."""
        await self.put(write)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._writes.join(), _BRIEF_SECONDS / 2)

    async def close(self) -> None:
        await self._writes.put(None)

    async def run(self) -> None:
        while write := await self._writes.get():
            await patiently(write, self._patience_s, self._say_away)
            self._writes.task_done()
            if self._away:
                self._away = False
                self._audience.notify(Topic.DATABASE, BACK)
        self._writes.task_done()

    def _say_away(self) -> None:
        self._away = True
        self._audience.notify(Topic.DATABASE, AWAY)
