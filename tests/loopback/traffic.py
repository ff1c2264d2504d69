"""Everything between a request and its handler: the token, the global limit, injected faults."""

import json
import re
import time
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from tests.loopback.refusals import Refusal

REQUESTS_A_SECOND = 50


@dataclass
class Request:
    route: str  # as in "POST /channels/1/messages"
    status: int
    at: float


@dataclass
class _Fault:
    pattern: str
    status: int
    times: int
    after_acting: bool


def _answer(status, body):
    # With a charset in the content type, discord.py would take the body for text.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)


class Traffic:
    def __init__(self, token):
        self.requests = []
        self.mistakes = []  # requests refused as malformed or too big: faults of the bot's
        self.over_limit = 0
        self._token = token
        self._faults = []
        self._recent = deque()

    def fail(self, pattern, status=500, *, times=1, after_acting=False):
        """Fails the next requests whose route matches, as in `fail("POST .*/messages", 429)`.

        With `after_acting`, Discord does the work and then reports an error all the same.
        """
        self._faults.append(_Fault(pattern, status, times, after_acting))

    def count(self, pattern):
        return sum(bool(re.search(pattern, request.route)) for request in self.requests)

    @web.middleware
    async def middleware(self, request, handler):
        if not request.path.startswith("/api/"):
            return await handler(request)
        route = f"{request.method} {request.path.removeprefix('/api/v10')}"
        response = await self._respond(request, handler, route)
        self.requests.append(Request(route, response.status, time.monotonic()))
        return response

    async def _respond(self, request, handler, route):
        if not re.match(r"\w+ /(interactions|webhooks)/", route):  # these are outside the limit
            if request.headers.get("Authorization") != f"Bot {self._token}":
                return _answer(401, {"code": 0, "message": "401: Unauthorized"})
            if wait := self._wait():
                self.over_limit += 1
                return _answer(429, {"retry_after": wait, "global": True})
        fault = next((f for f in self._faults if f.times and re.search(f.pattern, route)), None)
        try:
            if fault:
                fault.times -= 1
                if fault.after_acting:
                    await handler(request)
                return _answer(fault.status, {"retry_after": 0.1, "message": "Injected fault"})
            body = await handler(request)
        except Refusal as refusal:
            if refusal.status in (400, 413):
                self.mistakes.append(f"{route}: {refusal.message}")
            return _answer(refusal.status, {"code": refusal.code, "message": refusal.message})
        return web.Response(status=204) if body is None else _answer(200, body)

    def _wait(self):
        now = time.monotonic()
        while self._recent and self._recent[0] <= now - 1:
            self._recent.popleft()
        if len(self._recent) >= REQUESTS_A_SECOND:
            return self._recent[0] + 1 - now
        self._recent.append(now)
        return 0
