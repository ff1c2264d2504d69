"""Links to a session's page."""

import secrets
from dataclasses import asdict, dataclass

from aiohttp import web

from jamline.bot.web import address
from jamline.bot.web.feed import Feed
from jamline.bot.web.gate import Gate
from jamline.models.errors import UserError
from jamline.pipeline.store import Session, Store


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    overlay_url: str  # the same view on a transparent ground, for OBS


class Pages:
    def __init__(self, store: Store, options: address.WebOptions, gate: Gate, feed: Feed) -> None:
        self._store = store
        self._options = options
        self._gate = gate
        self._feed = feed
        self._name = secrets.token_hex(8)
        self.local_url = ""  # set once it is listening

    @property
    def enabled(self) -> bool:
        return self._options.public_url is not None

    @property
    def owner_url(self) -> str:
        key = self._gate.owner_key
        return f"{self.local_url}#key={key}" if key else self.local_url

    async def link(self, session: Session) -> Link:
        """A new link that bandmates anywhere can open, or else a sentence for the host."""
        if (public := self._options.public_url) is None:
            raise UserError(address.NO_PUBLIC_ADDRESS)
        address.require_public(public)
        await address.require_answer(public, self._name)
        return await self._link_at(public, session)

    async def revoke(self, session: Session) -> int:
        """Ends a session's links, closes the pages that use them, and says how many there were."""
        count = await self._store.links.revoke(session)
        self._feed.recheck(session)
        return count

    async def ping(self, _: web.Request) -> web.Response:
        return web.Response(text=self._name)

    async def share(self, request: web.Request) -> web.Response:
        """Without a public address, the link is for this machine, as for OBS, or its network."""
        session = await self._gate.session(request, owner=True)
        link = await (
            self.link(session)
            if self.enabled
            else self._link_at(f"http://{request.host}/", session)
        )
        return web.json_response(asdict(link) | {"public": self.enabled})

    async def unshare(self, request: web.Request) -> web.Response:
        session = await self._gate.session(request, owner=True)
        return web.json_response({"revoked": await self.revoke(session)})

    async def _link_at(self, base: str, session: Session) -> Link:
        # Browsers keep what follows the # to themselves, so no log or link preview sees it.
        url = f"{base}#link={await self._store.links.create(session)}"
        return Link(url, f"{url}&overlay")
