"""Opens what every front end needs.

async with open_services(Settings()) as services:
    jam = await services.jams.start(audio, steering)
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from jamline.pipeline.jams import Jams
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import Store, open_store
from jamline.pipeline.tasks import Worker
from jamline.pipeline.workers.opening import open_worker
from jamline.pipeline.workers.warming import WarmUp

_USUAL = WarmUp()


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    store: Store
    worker: Worker
    jams: Jams

    @property
    def worker_is_up(self) -> bool:
        return getattr(self.worker, "is_up", True)  # one that was passed in may not say


@asynccontextmanager
async def open_services(
    settings: Settings, *, worker: Worker | None = None, warm_up: WarmUp | None = _USUAL
) -> AsyncIterator[Services]:
    """Migrates the database, then downloads and warms the models, unless `warm_up` is None."""
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings.database))
        if worker is None:
            worker = await stack.enter_async_context(open_worker(settings, warm_up))
        jams = Jams(store, worker)
        stack.push_async_callback(jams.close)
        yield Services(settings, store, worker, jams)
