"""The listening study's web page. Nothing that it sends names an engine."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from pydantic import ValidationError

from jamline.models.errors import UserError
from jamline.training.study.study import Choice, Study, audio_path

_FOLDER = Path(__file__).parent
_FILES = {"/": "page.html", "/page.js": "page.js", "/page.css": "page.css"}


def _file(path: Path) -> Callable[[web.Request], Awaitable[web.FileResponse]]:
    async def send(_request: web.Request) -> web.FileResponse:
        return web.FileResponse(path, headers={"Content-Security-Policy": "default-src 'self'"})

    return send


def study_page(study: Study) -> web.Application:
    async def rounds(request: web.Request) -> web.Response:
        listener, picks = request.query.get("listener", ""), study.picks()
        offered = []
        for number, found in enumerate(study.plan.rounds):
            order, pick = study.order(listener, number), picks.get((listener, number))
            shown = {
                "number": number,
                "lines": [found.lines[engine] for engine in order],
                "place": order.index(pick) if pick else None,
            }
            offered.append(found.model_dump(exclude={"lines"}) | shown)
        return web.json_response(offered)

    async def pick(request: web.Request) -> web.Response:
        # Another site's page cannot send this type without the browser asking us first.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send the pick as JSON.")
        try:
            study.record(Choice.model_validate_json(await request.read()))
        except ValidationError:
            raise web.HTTPBadRequest(text="A pick needs a listener, a round and a place.") from None
        except UserError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        return web.Response(status=204)

    app = web.Application(client_max_size=1024)
    app.add_routes([web.get("/rounds", rounds), web.post("/picks", pick)])
    app.add_routes(web.get(route, _file(_FOLDER / name)) for route, name in _FILES.items())
    app.add_routes(
        web.get(f"/audio/{number}", _file(audio_path(study.folder, number)))
        for number in range(study.plan.recordings)
    )
    return app
