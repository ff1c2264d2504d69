"""Keeps the bot inside Discord's 50 requests a second, and spends them on lines first."""

import asyncio
from enum import IntEnum
from types import SimpleNamespace

import aiohttp

_SLOTS = 48


class Extra(IntEnum):
    """What a jam can do without. Each is shed once this many of the slots are taken."""

    STATUS_EDIT = 20
    CATCHING_UP = 25
    REACTION = 35


class RequestBudget:
    """A request holds a slot until a second after its answer.

    Counting from its start would not do: slow requests and quick ones can arrive together.
    """

    def __init__(self, share: float = 1) -> None:
        self._share = share  # the limit is the whole bot's, however many processes it runs in
        self._slots = asyncio.Semaphore(max(1, int(_SLOTS * share)))
        self._taken = 0

    def allows(self, extra: Extra) -> bool:
        return self._taken < extra * self._share and not self._slots.locked()

    async def wait_for_room(self, extra: Extra) -> None:
        while not self.allows(extra):  # noqa: ASYNC110 - an event would wake every jam at once
            await asyncio.sleep(0.25)

    async def begin(self) -> None:
        await self._slots.acquire()
        self._taken += 1

    def end(self) -> None:
        asyncio.get_running_loop().call_later(1, self._free)

    def meter(self) -> aiohttp.TraceConfig:
        """Makes every request of discord.py's, retries included, wait for its turn."""

        async def before(
            _: object, state: SimpleNamespace, request: aiohttp.TraceRequestStartParams
        ) -> None:
            if "Authorization" in request.headers:  # answers to commands have none, and are free
                await self.begin()
                state.holds_slot = True

        async def after(_: object, state: SimpleNamespace, __: object) -> None:
            if vars(state).pop("holds_slot", False):
                self.end()

        trace = aiohttp.TraceConfig()
        trace.on_request_start.append(before)
        trace.on_request_end.append(after)
        trace.on_request_exception.append(after)
        return trace

    def _free(self) -> None:
        self._taken -= 1
        self._slots.release()
