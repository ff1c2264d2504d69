from types import SimpleNamespace

import pytest

from jamline.bot.web import WebOptions, serve_pages
from jamline.models.steering import Steering
from jamline.pipeline.jam_events import LineShown
from jamline.pipeline.jams import Jams, Venue
from tests.fakes import Band, FakeWorker, tone
from tests.pipeline.studio.fakes import ANSWERS
from tests.sessions import CHAT, SERVER, VOICE


@pytest.fixture
async def site(store):
    """`serve(...)` starts the pages; `discord_jam()` starts a jam that `play()` adds a line to."""
    worker = FakeWorker(answers=ANSWERS)
    jams, band = Jams(store, worker), Band()

    def serve(has_owner=True, **options):
        return serve_pages(
            store, jams, worker, WebOptions(**{"web_port": 0} | options), has_owner=has_owner
        )

    async def discord_jam(**options):
        return await jams.start(band, Steering(), Venue(SERVER, VOICE, CHAT), **options)

    async def play():
        events = jams.of_server(SERVER).subscribe()
        await band.play(tone(10))
        async for event in events:
            if isinstance(event, LineShown):
                return event.line
        raise AssertionError("the jam ended")

    yield SimpleNamespace(
        store=store, worker=worker, jams=jams, serve=serve, discord_jam=discord_jam, play=play
    )
    await jams.close()
