"""The worker's side of NATS: takes tasks from the queues, one at a time in each lane."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from uuid import uuid4

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from pydantic import ValidationError

from jamline.models.errors import UserError
from jamline.pipeline.tasks import Lane, Worker
from jamline.pipeline.workers import broker, wire
from jamline.pipeline.workers.shedding import lightened

ACK_SECONDS = 3  # a task goes to another worker after this long with no sign of life
_MOST_DELIVERIES = 3
_POLL_SECONDS = 1

log = logging.getLogger(__name__)


async def consume(
    client: Client, worker: Worker, lanes: Sequence[Lane], stopping: asyncio.Event
) -> None:
    """Until `stopping` is set; the tasks in hand are finished first."""
    async with asyncio.TaskGroup() as group:
        for lane in lanes:
            group.create_task(_consume_lane(client, worker, lane, stopping))


async def _consume_lane(
    client: Client, worker: Worker, lane: Lane, stopping: asyncio.Event
) -> None:
    while not stopping.is_set():
        try:
            await _consume_while_connected(client, worker, lane, stopping)
        except broker.FAILURES as error:
            log.debug("The %s queue is away: %s", lane, type(error).__name__)
        await asyncio.sleep(0 if stopping.is_set() else _POLL_SECONDS)


async def _consume_while_connected(
    client: Client, worker: Worker, lane: Lane, stopping: asyncio.Event
) -> None:
    if not client.is_connected:
        return
    connection = client.stats["reconnects"]
    await broker.declare(client, lane)
    config = ConsumerConfig(ack_wait=ACK_SECONDS, max_deliver=_MOST_DELIVERIES, max_waiting=4096)
    queue = await client.jetstream().pull_subscribe(
        broker.subject(lane), durable="workers", stream=broker.stream(lane), config=config
    )
    try:
        while client.stats["reconnects"] == connection and not stopping.is_set():
            with suppress(TimeoutError):
                for message in await queue.fetch(1, timeout=_POLL_SECONDS):
                    await _handle(client, worker, message)
    finally:
        await queue.unsubscribe()


async def _handle(client: Client, worker: Worker, message: Msg) -> None:
    if inbox := (message.headers or {}).get(broker.REPLY_TO):
        heartbeat = asyncio.create_task(_show_life(message))
        try:
            await _answer(client, inbox, await _perform(worker, message))
        finally:
            heartbeat.cancel()
    await message.ack()


async def _show_life(message: Msg) -> None:
    while True:
        await asyncio.sleep(ACK_SECONDS / 3)
        with suppress(*broker.FAILURES):
            await message.in_progress()


async def _perform(worker: Worker, message: Msg) -> bytes:
    waited_s = time.time() - message.metadata.timestamp.timestamp()
    try:
        task = lightened(wire.unpack_task(message.data), waited_s)
        return wire.pack_outcome(await worker.run(task))
    except ValidationError:
        return wire.pack_outcome(UserError(wire.OTHER_VERSION))
    except UserError as error:
        return wire.pack_outcome(error)


async def _answer(client: Client, inbox: str, answer: bytes) -> None:
    """In pieces, since a cover may be larger than a message."""
    size = client.max_payload - broker.HEADER_ROOM
    starts = range(0, len(answer), size)
    author = uuid4().hex
    for index, start in enumerate(starts):
        headers = {broker.PIECE: f"{author} {index} {len(starts)}"}
        await client.publish(inbox, answer[start : start + size], headers=headers)
