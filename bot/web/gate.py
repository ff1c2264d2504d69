"""Decides who may do what. Every request passes through here."""

import secrets
from dataclasses import dataclass

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from yarl import URL

from jamline.bot.web.address import WebOptions
from jamline.models.errors import UserError
from jamline.pipeline.store import NotFound, Scope, Session, Store, StoreUnavailable

SOCKET_PROTOCOL = "jamline"
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; media-src blob:; object-src 'none';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class Refused(UserError):
    def __init__(self, status: int, sentence: str) -> None:
        super().__init__(sentence)
        self.status = status


@dataclass(frozen=True, slots=True)
class Visitor:
    """The owner, who runs `jamline web`, or someone with a link to one session."""

    linked: Session | None

    @property
    def is_owner(self) -> bool:
        return self.linked is None

    @property
    def scope(self) -> Scope:
        return Scope.one_session(self.linked) if self.linked else Scope.local()


class Gate:
    def __init__(self, store: Store, options: WebOptions, *, has_owner: bool) -> None:
        self._store = store
        self._options = options
        self._has_owner = has_owner
        self.owner_key = secrets.token_urlsafe(24) if has_owner and options.is_open else None

    async def visitor(self, request: web.Request) -> Visitor:
        token = _token(request)
        if token and self.owner_key and secrets.compare_digest(token, self.owner_key):
            return Visitor(None)
        if token:
            try:
                return Visitor(await self._store.links.session(token))
            except NotFound as error:
                raise Refused(401, str(error)) from None
        # A tunnel also connects from this machine, and may even rewrite the Host header.
        proxied = any(header in request.headers for header in _PROXY_HEADERS)
        if self._has_owner and not self._options.is_open and not proxied:
            return Visitor(None)
        raise Refused(401, "This page needs a link: ask the band, or see what jamline web printed.")

    async def require_owner(self, request: web.Request) -> None:
        if not (await self.visitor(request)).is_owner:
            raise Refused(403, "Only whoever runs jamline web can do that.")

    async def session(self, request: web.Request, *, owner: bool = False) -> Session:
        """The session that the path names, if the visitor may see it."""
        if owner:
            await self.require_owner(request)
        scope = (await self.visitor(request)).scope
        return await self._store.sessions.get(scope, int(request.match_info["session"]))

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._check_source(request)
            return await handler(request)
        except UserError as error:
            return web.json_response({"error": str(error)}, status=status_of(error))
        except ConnectionError:  # they left, as in the middle of an upload
            return web.Response(status=400)

    def _check_source(self, request: web.Request) -> None:
        try:
            asked = URL(f"http://{request.headers.get(hdrs.HOST, '')}").raw_host
        except ValueError:
            asked = None
        if not asked or not self._options.answers_to(asked):
            raise Refused(403, "I do not answer to that address: set JAMLINE_PUBLIC_URL to it.")
        ours = {f"http://{request.host}", f"https://{request.host}"}
        if self._options.public_url:
            ours.add(str(URL(self._options.public_url).origin()))
        origin = request.headers.get(hdrs.ORIGIN)
        site = request.headers.get("Sec-Fetch-Site") if request.path.startswith("/api/") else None
        if (origin is not None and origin not in ours) or site in ("cross-site", "same-site"):
            raise Refused(403, "Other sites may not use this page.")


def status_of(error: UserError) -> int:
    if isinstance(error, Refused):
        return error.status
    return {NotFound: 404, StoreUnavailable: 503}.get(type(error), 400)


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers[hdrs.SERVER] = "jamline"
    private = request.path.startswith("/api/")
    response.headers[hdrs.CACHE_CONTROL] = "no-store" if private else "no-cache"


def _token(request: web.Request) -> str:
    """Never in the address, where a proxy would log it. A browser's socket can set one header."""
    offered = request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "").partition(",")[2]
    token = offered or request.headers.get(hdrs.AUTHORIZATION, "").removeprefix("Bearer")
    return token.strip().encode("ascii", "replace").decode()
