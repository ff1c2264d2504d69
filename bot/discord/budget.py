"""Keeps the bot inside Discord's 50 requests a second, and spends them on lines first."""

import asyncio
from collections import deque
from enum import IntEnum

import aiohttp

_A_SECOND = 45  # requests do not arrive as evenly as they leave


class Extra(IntEnum):
    """What a jam can do without. Each is shed once this many requests left in the last second."""

    STATUS_EDIT = 20
    CATCHING_UP = 25
    REACTION = 35


class RequestBudget:
    def __init__(self) -> None:
        self._sent: deque[float] = deque()
        self._turn = asyncio.Lock()

    def allows(self, extra: Extra) -> bool:
        return not self._turn.locked() and self._in_last_second() < extra

    async def wait_for_room(self, extra: Extra) -> None:
        while not self.allows(extra):  # noqa: ASYNC110 - room comes with time, not with an event
            await asyncio.sleep(0.25)

    async def spend(self) -> None:
        async with self._turn:
            loop = asyncio.get_running_loop()
            while self._in_last_second() >= _A_SECOND:  # noqa: ASYNC110
                await asyncio.sleep(self._sent[0] + 1.001 - loop.time())
            self._sent.append(loop.time())

    def meter(self) -> aiohttp.TraceConfig:
        """Makes every request of discord.py's, retries included, wait for its turn."""

        async def before(_: object, __: object, request: aiohttp.TraceRequestStartParams) -> None:
            if "Authorization" in request.headers:  # answers to commands have none, and are free
                await self.spend()

        trace = aiohttp.TraceConfig()
        trace.on_request_start.append(before)
        return trace

    def _in_last_second(self) -> int:
        now = asyncio.get_running_loop().time()
        while self._sent and self._sent[0] <= now - 1:
            self._sent.popleft()
        return len(self._sent)
