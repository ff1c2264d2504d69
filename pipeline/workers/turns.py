"""One task at a time, with servers served in rotation so that none can crowd out the rest."""

import asyncio
from collections import deque

from jamline.models.errors import UserError

MOST_WAITING = 1000
MOST_WAITING_A_SERVER = 16


class Turns:
    def __init__(self) -> None:
        self._queues: dict[int, deque[asyncio.Future[None]]] = {}  # the next server comes first
        self._holder: int | None = None

    @property
    def waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    @property
    def busy(self) -> bool:
        return self._holder is not None

    async def take(self, server: int) -> None:
        if self._holder is None:
            self._holder = server
            return
        if (
            self.waiting >= MOST_WAITING
            or len(self._queues.get(server, ())) >= MOST_WAITING_A_SERVER
        ):
            raise UserError("I have too much to write just now: try again in a minute.")
        turn = asyncio.get_running_loop().create_future()
        queue = self._queues.setdefault(server, deque())
        queue.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # the turn came just as its taker left
                self.pass_on()
            elif turn in queue:
                queue.remove(turn)
                if not queue:
                    del self._queues[server]
            raise

    def pass_on(self) -> None:
        if self._holder in self._queues:
            self._queues[self._holder] = self._queues.pop(self._holder)
        self._holder = None
        while self._queues and self._holder is None:
            server, queue = next(iter(self._queues.items()))
            turn = queue.popleft()
            if not queue:
                del self._queues[server]
            if not turn.cancelled():
                self._holder = server
                turn.set_result(None)
