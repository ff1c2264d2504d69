"""Keeps open pages up to date: first everything so far, then each event as it happens.

A page that reconnects is sent everything again, so it can neither miss a line nor get one twice.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress

from aiohttp import WSCloseCode, web

from jamline.bot.web import views
from jamline.bot.web.gate import SOCKET_PROTOCOL, Gate, Refused, status_of
from jamline.models.errors import UserError
from jamline.pipeline.jam_events import Ended
from jamline.pipeline.jams import Jams
from jamline.pipeline.store import Session, Store, StoreUnavailable

MOST_PAGES = 100  # on one session
BEAT_SECONDS = 10
_LOOK_SECONDS = 1


def voter_of(request: web.Request) -> str:
    """A name that each browser makes up for itself."""
    name = request.query.get("voter", "")
    if not (name.isascii() and name.isalnum() and len(name) <= 64):
        raise UserError("I could not tell which page this is: reload it.")
    return f"page {name}"


class Feed:
    def __init__(self, store: Store, jams: Jams, gate: Gate) -> None:
        self._store = store
        self._jams = jams
        self._gate = gate
        # Each open page, by session, with an event that makes it show its link again at once.
        self._pages: dict[int, dict[web.WebSocketResponse, asyncio.Event]] = defaultdict(dict)

    async def watch(self, request: web.Request) -> web.WebSocketResponse:
        session, voter = await self._gate.session(request), voter_of(request)
        pages = self._pages[session.id]
        if len(pages) >= MOST_PAGES:
            raise Refused(429, "Too many pages are open on this session: close one.")
        socket = web.WebSocketResponse(
            protocols=[SOCKET_PROTOCOL],
            heartbeat=2 * BEAT_SECONDS,
            max_msg_size=1024,
            compress=False,
            timeout=2,
        )
        pages[socket] = recheck = asyncio.Event()
        tasks: list[asyncio.Task[object]] = []
        try:
            await socket.prepare(request)
            tasks = [
                asyncio.create_task(self._tell(socket, request, voter)),
                asyncio.create_task(self._keep_checking(socket, request, recheck)),
                asyncio.create_task(
                    socket.receive()
                ),  # pages say nothing, so this is their leaving
            ]
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        except UserError as error:
            with suppress(ConnectionError):
                await socket.send_json(
                    {"type": "refused", "status": status_of(error), "text": str(error)}
                )
        except ConnectionError:
            pass
        finally:
            del pages[socket]
            if not pages:
                del self._pages[session.id]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await socket.close()
        return socket

    def recheck(self, session: Session) -> None:
        for event in self._pages.get(session.id, {}).values():
            event.set()

    async def close(self, _: web.Application) -> None:
        sockets = [socket for pages in self._pages.values() for socket in pages if socket.prepared]
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY) for socket in sockets))

    async def _tell(self, socket: web.WebSocketResponse, request: web.Request, voter: str) -> None:
        session_id = int(request.match_info["session"])
        while True:
            jam = self._jams.of_session(session_id)
            events = (
                jam.subscribe() if jam else None
            )  # before reading, so that nothing falls between
            session = await self._gate.session(request)
            state = await views.snapshot(self._store, session, voter)
            rejoining = (
                not jam and session.ended_at is None and session.voice_channel_id is not None
            )
            state |= {"live": bool(jam) or rejoining, "paused": bool(jam and jam.paused)}
            await socket.send_json(state | {"position": jam.position if jam else session.seconds})
            if events:
                async for event in events:
                    if not (isinstance(event, Ended) and event.suspended):
                        await socket.send_json(views.event_view(event))
            elif rejoining:  # the bot has restarted, and has yet to pick this jam up or end it
                while not self._jams.of_session(session_id) and session.ended_at is None:
                    await asyncio.sleep(_LOOK_SECONDS)
                    session = await self._gate.session(request)
            else:
                await asyncio.Event().wait()  # nothing more will happen

    async def _keep_checking(
        self, socket: web.WebSocketResponse, request: web.Request, recheck: asyncio.Event
    ) -> None:
        """Raises once the link is revoked or the session deleted, by this process or another."""
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(recheck.wait(), BEAT_SECONDS)
            recheck.clear()
            with suppress(StoreUnavailable):
                await self._gate.session(request)
            await socket.send_json({"type": "beat"})  # scripts cannot see a socket's own pings
