"""Who must not be heard. It is asked for every packet, so it is held in memory."""

import asyncio
import contextlib

from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.store import Store, StoreUnavailable

REFRESH_SECONDS = 10


class OptOuts:
    def __init__(self, store: Store) -> None:
        self._privacy = store.privacy
        self._saved = set[int]()
        self._unsaved = set[int]()
        self._turn = asyncio.Lock()

    def __contains__(self, user_id: int) -> bool:
        return user_id in self._saved or user_id in self._unsaved

    async def add(self, user_id: int) -> None:
        self._unsaved.add(user_id)  # at once, even if the database is away
        async with self._turn:
            await patiently(lambda: self._privacy.opt_out(user_id))
            self._saved.add(user_id)
            self._unsaved.discard(user_id)

    async def remove(self, user_id: int) -> None:
        async with self._turn:
            await self._privacy.opt_in(user_id)
            self._saved.discard(user_id)
            self._unsaved.discard(user_id)

    async def load(self) -> None:
        async with self._turn:
            self._saved = await self._privacy.opted_out()

    async def follow(self) -> None:
        """A choice may be made through another of the bot's processes."""
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            with contextlib.suppress(StoreUnavailable):
                await self.load()
