import socket

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from jamline.bot.health import serve_health
from jamline.models.errors import UserError
from jamline.models.steering import Steering
from jamline.pipeline.services import open_services
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import StoreUnavailable
from tests.fakes import FakeWorker, free_port, play, tone


async def test_health_follows_the_bot_and_the_database_and_metrics_count_lines(monkeypatch):
    port, ready = free_port(), [True]
    async with (
        open_services(Settings(metrics_port=port), worker=FakeWorker()) as services,
        serve_health(services, ready=lambda: ready[0]),
        aiohttp.ClientSession(f"http://127.0.0.1:{port}") as client,
    ):

        async def lines_shown():
            families = text_string_to_metric_families(await (await client.get("/metrics")).text())
            return next(each for each in families if each.name == "jamline_lines").samples[0].value

        async def away():
            raise StoreUnavailable("Away.")

        assert (await client.get("/healthz")).status == 200
        before = await lines_shown()
        await (await services.jams.start(play(tone(20)), Steering())).ended()
        assert await lines_shown() == before + 2

        ready[0] = False
        monkeypatch.setattr(services.store, "ping", away)
        answer = await client.get("/healthz")
        assert answer.status == 503
        assert await answer.json() == {"ready": False, "database": False, "worker": True}


async def test_a_port_in_use_is_one_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="free"):
        async with serve_health(Settings(metrics_port=taken.getsockname()[1])):
            pass
