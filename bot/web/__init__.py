"""The live page: for a band's Discord jam through a link, or on its own with `jamline web`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from jamline.bot.web.address import WebOptions
from jamline.bot.web.feed import Feed
from jamline.bot.web.gate import Gate, add_headers
from jamline.bot.web.playing import Playing
from jamline.bot.web.reviewing import Reviewing
from jamline.bot.web.sharing import Link, Pages
from jamline.models.errors import UserError
from jamline.pipeline.jams import Jams
from jamline.pipeline.store import Store
from jamline.pipeline.studio import Studio
from jamline.pipeline.tasks import Worker

__all__ = ["Link", "Pages", "WebOptions", "serve_pages"]

MOST_CONNECTIONS = 500
_IDLE_SECONDS = 20
_STATIC = Path(__file__).parent / "static"
# Named here, since Windows takes types from its registry, which may call a script plain text.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}


@asynccontextmanager
async def serve_pages(
    store: Store,
    jams: Jams,
    worker: Worker,
    options: WebOptions | None = None,
    *,
    has_owner: bool = False,
) -> AsyncIterator[Pages]:
    """Without an owner, only links open anything, and only a public address starts the server."""
    options = options or WebOptions()
    gate = Gate(store, options, has_owner=has_owner)
    feed = Feed(store, jams, gate)
    pages = Pages(store, options, gate, feed)
    if not has_owner and not pages.enabled:
        yield pages
        return
    app = web.Application(middlewares=[gate.guard])
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(feed.close)
    reviewing = Reviewing(store, jams, Studio(store, worker), gate)
    app.add_routes(_routes(feed, pages, Playing(jams, gate, options), reviewing))
    runner = web.AppRunner(
        app,
        access_log=None,
        keepalive_timeout=_IDLE_SECONDS,
        shutdown_timeout=2,
        auto_decompress=False,
    )
    await runner.setup()
    assert runner.server is not None
    host, port = options.web_host, options.web_port
    try:
        listener = await asyncio.get_running_loop().create_server(
            _limited(runner.server), host, port
        )
    except OSError:
        await runner.cleanup()
        raise UserError(
            f"Cannot serve pages on {host} port {port}: choose a free port with --port or"
            " JAMLINE_WEB_PORT, or correct the host."
        ) from None
    try:
        shown = "127.0.0.1" if host in ("0.0.0.0", "") else "::1" if host == "::" else host
        port = listener.sockets[0].getsockname()[1]
        pages.local_url = str(URL.build(scheme="http", host=shown, port=port, path="/"))
        yield pages
    finally:
        listener.close()
        await runner.cleanup()


def _routes(feed: Feed, pages: Pages, playing: Playing, reviewing: Reviewing) -> list[web.RouteDef]:
    session = "/api/sessions/{session:[0-9]{1,18}}"
    line = session + "/lines/{line:[0-9]{1,18}}"
    files = [path for path in _STATIC.rglob("*") if path.suffix in _TYPES]
    return [
        web.get("/", _file(_STATIC / "index.html")),
        *(
            web.get(f"/static/{path.relative_to(_STATIC).as_posix()}", _file(path))
            for path in files
        ),
        web.get("/ping", pages.ping),
        web.get("/api/hello", reviewing.hello),
        web.get("/api/sessions", reviewing.sessions),
        web.post("/api/sessions", playing.start),
        web.get(session, reviewing.session),
        web.patch(session, reviewing.rename),
        web.delete(session, reviewing.delete),
        web.get(f"{session}/feed", feed.watch),
        web.post(f"{session}/audio", playing.hear),
        web.post(f"{session}/steering", playing.steer),
        web.post(f"{session}/hurry", playing.hurry),
        web.post(f"{session}/stop", playing.stop),
        web.post(f"{session}/links", pages.share),
        web.delete(f"{session}/links", pages.unshare),
        web.get(f"{session}/export", reviewing.export),
        web.get(f"{session}/song", reviewing.last_song),
        web.post(f"{session}/song", reviewing.song),
        web.post(f"{session}/cover", reviewing.cover),
        web.put(f"{line}/vote", reviewing.vote),
        web.delete(f"{line}/vote", reviewing.vote),
        web.get(f"{line}/audio", reviewing.excerpt),
    ]


def _file(path: Path) -> Handler:
    async def send(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(path, headers={"Content-Type": _TYPES[path.suffix]})

    return send


class _TurnedAway(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


def _limited(server: web.Server) -> Callable[[], asyncio.Protocol]:
    """So that pages can never use up the sockets that the bot's jams need."""
    return lambda: server() if len(server.connections) < MOST_CONNECTIONS else _TurnedAway()
