"""What is done with a stored session: votes, exports, playback, a song and its cover."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import hdrs, web

from jamline.bot.web import views
from jamline.bot.web.feed import voter_of
from jamline.bot.web.forms import Form
from jamline.bot.web.gate import Gate, Refused
from jamline.pipeline.exports import export, parse_format
from jamline.pipeline.exports.documents import line_fields
from jamline.pipeline.jams import Jams
from jamline.pipeline.store import Line, LineFilter, NotFound, Session, Store, Which
from jamline.pipeline.studio import Asker, Source, Studio


class Listing(Form):
    page: int = 1


class Naming(Form):
    name: str


class Exporting(Form):
    format: str
    which: Which = Which.SHOWN


class SongWishes(Form):
    genre: str | None = None
    start: str | None = None
    take: int | None = None


class CoverWishes(Form):
    song: int | None = None
    style: str | None = None
    effect: str | None = None


class Reviewing:
    def __init__(self, store: Store, jams: Jams, studio: Studio, gate: Gate) -> None:
        self._store = store
        self._jams = jams
        self._studio = studio
        self._gate = gate
        self._busy: set[tuple[int, str]] = set()

    async def hello(self, request: web.Request) -> web.Response:
        linked = (await self._gate.visitor(request)).linked
        return web.json_response(views.CHOICES | {"linked": linked and linked.id})

    async def sessions(self, request: web.Request) -> web.Response:
        await self._gate.require_owner(request)
        scope = (await self._gate.visitor(request)).scope
        number = Listing.from_query(request).page
        page = await self._store.sessions.page(scope, number=number)
        items = [
            views.session_view(each) | {"live": self._jams.of_session(each.id) is not None}
            for each in page.items
        ]
        return web.json_response({"items": items, "more": page.number < page.pages})

    async def session(self, request: web.Request) -> web.Response:
        return web.json_response(views.session_view(await self._gate.session(request)))

    async def rename(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request, owner=True)
        name = (await Naming.from_body(request)).name
        return web.json_response(
            views.session_view(await self._store.sessions.rename(session, name))
        )

    async def delete(self, request: web.Request) -> web.Response:
        await self._store.sessions.delete(await self._gate.session(request, owner=True))
        return web.json_response({})

    async def vote(self, request: web.Request) -> web.Response:
        _, line = await self._line(request)
        voted = await self._jams.vote(line, voter_of(request), up=request.method == hdrs.METH_PUT)
        return web.json_response(line_fields(voted))

    async def excerpt(self, request: web.Request) -> web.Response:
        audio = await self._store.recordings.excerpt(*await self._line(request))
        return web.Response(body=audio, content_type="audio/ogg")

    async def export(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request)
        asked = Exporting.from_query(request)
        with self._one_at_a_time(session, "export"):
            [file] = await export(
                self._store, session, parse_format(asked.format), only=LineFilter(asked.which)
            )
        saving = {hdrs.CONTENT_DISPOSITION: f'attachment; filename="{file.name}"'}
        return web.Response(body=file.data, content_type="application/octet-stream", headers=saving)

    async def last_song(self, request: web.Request) -> web.Response:
        session, visitor = await self._gate.session(request), await self._gate.visitor(request)
        for record in (await self._store.drafts.page(visitor.scope, session=session, size=1)).items:
            return web.json_response(
                views.song_view(await self._studio.get(visitor.scope, record.id))
            )
        return web.json_response(None)

    async def song(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request)
        wishes = await SongWishes.from_body(request)
        with self._one_at_a_time(session, "song"):
            draft = await self._studio.write(
                _asker(session),
                genre=wishes.genre,
                start=wishes.start,
                source=Source(session, wishes.take),
            )
        return web.json_response(views.song_view(draft))

    async def cover(self, request: web.Request) -> web.Response:
        session, visitor = await self._gate.session(request), await self._gate.visitor(request)
        wishes = await CoverWishes.from_body(request)
        draft = None if wishes.song is None else await self._studio.get(visitor.scope, wishes.song)
        if draft and draft.record.session_id != session.id:
            raise NotFound("This session has no such song.")
        with self._one_at_a_time(session, "cover"):
            cover = await self._studio.cover(
                _asker(session),
                draft=draft,
                source=None if draft else Source(session),
                style=wishes.style,
                effect=wishes.effect,
            )
        return web.Response(body=cover.png, content_type="image/png")

    async def _line(self, request: web.Request) -> tuple[Session, Line]:
        session, visitor = await self._gate.session(request), await self._gate.visitor(request)
        line = await self._store.lines.get(visitor.scope, int(request.match_info["line"]))
        if line.session_id != session.id or not line.shown:
            raise NotFound("This session has no such line.")
        return session, line

    @contextmanager
    def _one_at_a_time(self, session: Session, what: str) -> Iterator[None]:
        if (job := (session.id, what)) in self._busy:
            raise Refused(429, f"Another {what} is being made for this session: ask again shortly.")
        self._busy.add(job)
        try:
            yield
        finally:
            self._busy.remove(job)


def _asker(session: Session) -> Asker:
    return Asker(session.server_id, session.channel_id)
