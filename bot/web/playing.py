"""Starting, feeding, steering and stopping jams."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from aiohttp import web
from pydantic import Field

from jamline.bot.web.address import WebOptions
from jamline.bot.web.forms import Form
from jamline.bot.web.gate import Gate, Refused
from jamline.bot.web.intake import Microphone, Upload
from jamline.bot.web.views import session_view, steering_view
from jamline.models.steering import Steering
from jamline.pipeline.audio import RATE
from jamline.pipeline.jams import Jam, Jams, Listening, Venue
from jamline.pipeline.store import Session

MOST_JAMS = 4


class Wishes(Form):
    genre: str | None = None
    theme: str | None = None


class Start(Wishes):
    record: bool = False
    file: str | None = None  # its name, when the body is a recording


class Piece(Form):
    at: int = 0
    rate: int = Field(RATE, ge=8000, le=384_000)


class Playing:
    def __init__(self, jams: Jams, gate: Gate, options: WebOptions) -> None:
        self._jams = jams
        self._gate = gate
        self._options = options
        self._intakes: dict[int, Microphone | Upload] = {}  # by session
        self._running = 0

    async def start(self, request: web.Request) -> web.Response:
        await self._gate.require_owner(request)
        asked = Start.from_query(request)
        steering = Steering().changed(genre=asked.genre, theme=asked.theme)
        with ExitStack() as held:
            held.enter_context(self._place())
            intake: Microphone | Upload = Microphone()
            if asked.file:
                intake = upload = Upload(asked.file[:255])
                held.callback(upload.discard)
                await upload.receive(request, self._options.upload_mb)
            jam = await self._jams.start(
                intake,
                steering,
                Venue(source=asked.file and asked.file[:255]),
                record=asked.record,
                how=Listening(live=not asked.file),
            )
            self._intakes[jam.session.id] = intake
            held.callback(self._intakes.pop, jam.session.id)
            until_it_ends = held.pop_all()
            jam.task.add_done_callback(lambda _: until_it_ends.close())
        return web.json_response(session_view(jam.session))

    async def hear(self, request: web.Request) -> web.Response:
        """With no sound in the body, this only says how much has arrived."""
        session = await self._gate.session(request, owner=True)
        pcm = await request.read()
        if not isinstance(microphone := self._intakes.get(session.id), Microphone):
            raise _ended()
        piece = Piece.from_query(request)
        microphone.put(piece.at, pcm, piece.rate)
        return web.json_response({"received": microphone.received})

    async def hurry(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request, owner=True)
        if isinstance(upload := self._intakes.get(session.id), Upload):
            upload.hurry()
        return web.json_response({})

    async def stop(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request, owner=True)
        if isinstance(microphone := self._intakes.get(session.id), Microphone):
            microphone.end()  # after the sound that is still waiting
        elif jam := self._jams.of_session(session.id):
            await jam.stop()
        return web.json_response({})

    async def steer(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request)
        wishes = await Wishes.from_body(request)
        jam = self._jam(session)
        await jam.steer(jam.steering.changed(genre=wishes.genre, theme=wishes.theme))
        return web.json_response(steering_view(jam.steering))

    def _jam(self, session: Session) -> Jam:
        if (jam := self._jams.of_session(session.id)) is None:
            raise _ended()
        return jam

    @contextmanager
    def _place(self) -> Iterator[None]:
        if self._running >= MOST_JAMS:
            raise Refused(429, f"{MOST_JAMS} jams are going already: stop one first.")
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1


def _ended() -> Refused:
    return Refused(410, "That jam has ended.")
