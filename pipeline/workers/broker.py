"""The NATS JetStream work queues, as both the bot and the workers see them."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import nats.errors
from nats.aio.client import Client
from nats.js.api import DiscardPolicy, RetentionPolicy, StorageType, StreamConfig

from jamline.models.errors import UserError
from jamline.pipeline.tasks import Lane

# Headers: where to answer, and which piece of how many in which worker's answer a message is.
REPLY_TO, PIECE = "Jamline-Reply-To", "Jamline-Piece"
HEADER_ROOM = 1024
EXPIRY_SECONDS = {Lane.LIVE: 60, Lane.STUDIO: 600}
FAILURES = (nats.errors.Error, OSError)  # TimeoutError is an OSError

_MOST_BYTES = {Lane.LIVE: 512 * 2**20, Lane.STUDIO: 64 * 2**20}
_CONNECT_SECONDS = 5

log = logging.getLogger(__name__)


def stream(lane: Lane) -> str:
    return f"jamline-{lane}"


def subject(lane: Lane) -> str:
    return f"jamline.tasks.{lane}"


async def declare(client: Client, lane: Lane) -> None:
    """In memory, so that audio reaches no disk; a restarted broker therefore needs it again."""
    config = StreamConfig(
        name=stream(lane),
        subjects=[subject(lane)],
        retention=RetentionPolicy.WORK_QUEUE,
        storage=StorageType.MEMORY,
        discard=DiscardPolicy.OLD,
        max_age=EXPIRY_SECONDS[lane],
        max_bytes=_MOST_BYTES[lane],
        duplicate_window=EXPIRY_SECONDS[lane],
    )
    await client.jetstream().add_stream(config)


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Client]:
    """Once connected, it reconnects for ever."""

    async def note(error: Exception) -> None:
        log.debug("NATS: %s", type(error).__name__)

    async def lost() -> None:
        if not client.is_closed:
            log.warning("Lost the connection to NATS; trying again")

    client = Client()
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            await client.connect(
                url.split(",") if "," in url else url,
                name="jamline",
                max_reconnect_attempts=-1,
                reconnect_time_wait=1,
                ping_interval=10,
                error_cb=note,
                disconnected_cb=lost,
            )
    except FAILURES:
        raise UserError(
            "Could not connect to NATS: check JAMLINE_NATS_URL, its password, and that the server"
            " is running."
        ) from None
    try:
        try:
            for lane in Lane:
                await declare(client, lane)
        except FAILURES:
            raise UserError(
                "NATS refused the work queues: start it with JetStream (nats-server -js) and 600 MB"
                " of memory storage."
            ) from None
        yield client
    finally:
        await client.close()
