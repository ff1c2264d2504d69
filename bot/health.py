"""Pages for whatever watches the host: /healthz and Prometheus's /metrics."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from jamline.models.errors import UserError
from jamline.pipeline.services import Services
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import Store, StoreUnavailable

_PATIENCE_SECONDS = 3


@asynccontextmanager
async def serve_health(
    watched: Services | Settings, ready: Callable[[], bool] = lambda: True
) -> AsyncIterator[None]:
    """Only if JAMLINE_METRICS_PORT is set. `ready` says whether the front end is connected."""
    settings = watched.settings if isinstance(watched, Services) else watched
    if settings.metrics_port is None:
        yield
        return

    async def health(_: web.Request) -> web.Response:
        checks = {"ready": ready()}
        if isinstance(watched, Services):
            checks |= {"database": await _answers(watched.store), "worker": watched.worker_is_up}
        return web.json_response(checks, status=200 if all(checks.values()) else 503)

    async def metrics(_: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.metrics_host, settings.metrics_port).start()
        except OSError:
            raise UserError(
                f"Cannot listen on {settings.metrics_host} port {settings.metrics_port}: set"
                " JAMLINE_METRICS_PORT to a free port, or correct JAMLINE_METRICS_HOST."
            ) from None
        yield
    finally:
        await runner.cleanup()


async def _answers(store: Store) -> bool:
    try:
        await asyncio.wait_for(store.ping(), _PATIENCE_SECONDS)
    except (StoreUnavailable, TimeoutError):
        return False
    return True
