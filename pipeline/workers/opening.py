"""Opens the worker that the settings ask for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from jamline.models.errors import UserError
from jamline.pipeline.settings import Settings
from jamline.pipeline.tasks import Worker
from jamline.pipeline.workers.local import LocalWorker
from jamline.pipeline.workers.warming import WarmUp


def nats_url(settings: Settings) -> str:
    if settings.nats_url is None:
        raise UserError("Set JAMLINE_NATS_URL to your NATS server, such as nats://localhost:4222.")
    if find_spec("nats") is None:
        raise UserError("JAMLINE_NATS_URL needs the nats extra: pip install '.[nats]'.")
    return settings.nats_url.get_secret_value()


@asynccontextmanager
async def open_worker(settings: Settings, warm_up: WarmUp | None = None) -> AsyncIterator[Worker]:
    """With no `warm_up`, a local worker starts no process until it is given a task."""
    if settings.nats_url is None:
        async with LocalWorker(settings, warm_up) as local:
            yield local
    else:
        url = nats_url(settings)

        from jamline.pipeline.workers.remote import open_remote_worker

        async with open_remote_worker(url) as remote:
            yield remote
