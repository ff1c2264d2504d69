"""From a line being ranked to its reaching every open page: `python -m tests.benchmarks.page`.

The time includes storing the clip and its 100 candidates. The pages share the server's machine.
"""

import argparse
import asyncio
import json
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import numpy as np

from jamline.bot.web import WebOptions, serve_pages
from jamline.models.steering import Steering
from jamline.pipeline.jams import Jams
from jamline.pipeline.settings import sqlite_url
from jamline.pipeline.store import open_store
from tests.browser import PHONE, open_chromium
from tests.fakes import Band, FakeWorker, tone

_NOTE_ARRIVALS = """() => {
    window.arrivals = [];
    const adds = (change) => change.addedNodes.length;
    const note = (changes) => changes.some(adds) && arrivals.push(Date.now());
    new MutationObserver(note).observe(document.querySelector("#lines"), { childList: true });
}"""


class TimedWorker(FakeWorker):
    ranked = ()

    async def run(self, task, server=0):
        result = await super().run(task, server)
        self.ranked += (time.time(),)
        return result


async def open_socket(stack, url, session_id, token):
    """A page's connection, without the page. Returns a function that lists its lines' arrivals."""
    client = await stack.enter_async_context(aiohttp.ClientSession())
    socket = await client.ws_connect(
        f"{url}api/sessions/{session_id}/feed?voter=a", protocols=["jamline", token]
    )
    await socket.receive()
    times = []

    async def listen():
        async for message in socket:
            if message.json()["type"] == "line":
                times.append(time.time())

    async def arrivals():
        return times

    stack.callback(asyncio.create_task(listen()).cancel)
    return arrivals


async def open_tab(context, url, token):
    page = await context.new_page()
    await page.goto(f"{url}#link={token}")
    await page.wait_for_selector("#state.listening")
    await page.evaluate(_NOTE_ARRIVALS)
    return lambda: page.evaluate("arrivals.map((time) => time / 1000)")


async def measure_page(pages=50, tabs=1, lines=40):
    """Milliseconds until the last page has each line. `tabs` of the pages are in Chromium."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = await stack.enter_async_context(open_store(sqlite_url(folder / "bench.db")))
        worker, band = TimedWorker(finished=100), Band()
        jams = Jams(store, worker)
        stack.push_async_callback(jams.close)
        options = WebOptions(public_url=None, web_host="127.0.0.1", web_port=0)
        served = await stack.enter_async_context(
            serve_pages(store, jams, worker, options, has_owner=True)
        )
        session = (await jams.start(band, Steering())).session
        url, token = served.local_url, await store.links.create(session)
        viewers = [await open_socket(stack, url, session.id, token) for _ in range(pages - tabs)]
        if tabs:
            browser = await stack.enter_async_context(open_chromium())
            # With no GPU, drawing the drift would take the cores that real pages do not share.
            context = await browser.new_context(**PHONE, reduced_motion="reduce")
            viewers += [await open_tab(context, url, token) for _ in range(tabs)]
        for _ in range(lines):
            await band.play(tone(10))
            await asyncio.sleep(0.5 + tabs / 20)
        await asyncio.sleep(3)
        arrived = np.array([await arrivals() for arrivals in viewers])
    waits = 1000 * (arrived.max(axis=0) - worker.ranked)
    figures = {
        "median_ms": np.median(waits),
        "p95_ms": np.percentile(waits, 95),
        "most_ms": waits.max(),
    }
    return {"pages": pages, "tabs": tabs} | {
        name: round(float(ms), 1) for name, ms in figures.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("pages", 50), ("tabs", 1), ("lines", 40)):
        parser.add_argument(f"--{name}", type=int, default=default)
    print(json.dumps(asyncio.run(measure_page(**vars(parser.parse_args())))))
