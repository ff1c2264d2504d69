"""The bot's side of NATS: publishes tasks, and waits for whichever worker answers."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from nats.aio.client import Client
from nats.aio.msg import Msg

from jamline.models.errors import UserError
from jamline.pipeline.tasks import Lane, Result, Task
from jamline.pipeline.workers import broker, wire
from jamline.pipeline.workers.local import STUDIO_HANG_SECONDS
from jamline.pipeline.workers.turns import Turns

_PATIENCE_SECONDS = {Lane.LIVE: broker.EXPIRY_SECONDS[Lane.LIVE], Lane.STUDIO: STUDIO_HANG_SECONDS}
_RETRY_SECONDS = 1


class RemoteWorker:
    def __init__(self, client: Client) -> None:
        self._client = client
        # A server has one task in each queue at a time, so first come, first served is fair.
        self._turns: WeakValueDictionary[tuple[Lane, int], Turns] = WeakValueDictionary()

    @property
    def is_up(self) -> bool:
        return bool(self._client.is_connected)

    async def run(self, task: Task[Result], server: int = 0) -> Result:
        message = wire.pack_task(task)
        if len(message) > self._client.max_payload - broker.HEADER_ROOM:
            raise UserError("That is too large for the NATS server: raise its max_payload.")
        turns = self._turns.setdefault((task.lane, server), Turns())
        await turns.take(server)
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS[task.lane]):
                return wire.unpack_outcome(task, await self._ask(task.lane, message))
        except TimeoutError:
            raise UserError("No worker answered: the host should start `jamline worker`.") from None
        finally:
            turns.pass_on()

    async def _ask(self, lane: Lane, message: bytes) -> bytes:
        answer: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        answers: defaultdict[str, dict[int, bytes]] = defaultdict(dict)

        async def collect(piece: Msg) -> None:
            author, index, count = (piece.headers or {})[broker.PIECE].split()
            pieces = answers[author]
            pieces[int(index)] = piece.data
            if len(pieces) == int(count) and not answer.done():
                answer.set_result(b"".join(data for _, data in sorted(pieces.items())))

        inbox = self._client.new_inbox()
        subscription = await self._client.subscribe(inbox, cb=collect)
        published_on = None  # which connection: a new one may have missed the answer
        try:
            while not answer.done():
                connection = self._client.stats["reconnects"]
                if connection != published_on and self.is_up:
                    published = await self._publish(lane, message, inbox, connection)
                    published_on = connection if published else None
                await asyncio.wait([answer], timeout=_RETRY_SECONDS)
            return answer.result()
        finally:
            if not self._client.is_closed:
                await subscription.unsubscribe()

    async def _publish(self, lane: Lane, message: bytes, inbox: str, connection: int) -> bool:
        headers = {broker.REPLY_TO: inbox, "Nats-Msg-Id": f"{inbox}.{connection}"}
        try:
            # A restarted broker has no queue until a worker comes back and declares it.
            await self._client.jetstream().publish(broker.subject(lane), message, headers=headers)
        except broker.FAILURES:
            return False
        return True


@asynccontextmanager
async def open_remote_worker(url: str) -> AsyncIterator[RemoteWorker]:
    async with broker.connect(url) as client:
        yield RemoteWorker(client)
