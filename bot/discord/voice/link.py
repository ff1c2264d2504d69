"""Keeps the bot in its voice channel. One task connects, listens and mends every fault."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import aiohttp
import discord

from jamline.bot.discord.voice.notices import Notice
from jamline.bot.discord.voice.session import Session

log = logging.getLogger(__name__)

VoiceChannel = discord.VoiceChannel | discord.StageChannel
Step = Callable[[], Awaitable[None]]
NETWORK_ERRORS = (discord.ConnectionClosed, aiohttp.ClientError, OSError)  # timeouts included

SESSION_OVER = {1000, 4004, 4006, 4009, 4011}  # close codes
SENT_AWAY = {4014, 4022}  # kicked, moved, or the call ended: the main gateway says which
FINAL = {4017, 4021}  # our encryption is refused; rate limited

ATTEMPT_SECONDS = 10.0
RESUME_SECONDS = 2.0
LEAVE_SECONDS = 2.0
NEWS_SECONDS = 10.0
LONGEST_PAUSE = 10.0
GIVE_UP_SECONDS = 120.0
STEADY_SECONDS = 5.0  # a connection that lasts this long has ended the outage


class Link(discord.VoiceClient):
    _connection: Session

    def __init__(self, client: discord.Client, channel: discord.abc.Connectable) -> None:
        super().__init__(client, channel)
        self.session = self._connection
        self.on_notice: Callable[[Notice], None] = lambda notice: None
        self.up = False
        self.deafened = False
        self._leaving = False  # of our own accord, so it is no kick
        self._left = asyncio.Event()
        self._has_state = asyncio.Event()
        self._has_server = asyncio.Event()  # a server that we have not connected to yet
        self._keeper: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None

    @property
    def ended(self) -> bool:
        return self._closing is not None

    def create_connection_state(self) -> Session:
        return Session(self)

    def is_connected(self) -> bool:
        return self.up

    def stay_registered(self) -> None:
        """A new main gateway session makes discord.py forget its voice clients and channels."""
        if not self.ended:
            self._state._add_voice_client(self.guild.id, self)
            self._settle_in(self.channel.id)

    async def connect(self, *, timeout: float, **_: Any) -> None:
        try:
            async with asyncio.timeout(timeout):
                await self._join()
            if self.ended:
                raise ConnectionResetError("Kicked while joining")
        except BaseException:
            await self.disconnect()
            await self.session.shut()  # a kick may have come before its sockets were opened
            raise
        self.up = True
        self._keeper = asyncio.create_task(self._keep(), name="voice link")

    async def disconnect(self, *, force: bool = False) -> None:
        """Every caller waits for the one departure, and none can cut it short."""
        self.up = False
        self._closing = self._closing or asyncio.create_task(self._close(), name="voice closing")
        await asyncio.shield(self._closing)

    async def on_voice_state_update(self, data: Any) -> None:
        if data["channel_id"] is None:
            self._left.set()
            # Before we are in, this can only be an echo of an earlier leaving.
            if self._has_state.is_set() and not self._leaving:
                await self._end(Notice.KICKED)
            return
        self._left.clear()
        self.session.session_id = data["session_id"]
        self._has_state.set()
        self._settle_in(int(data["channel_id"]))
        if bool(data.get("deaf")) != self.deafened:
            self.deafened = not self.deafened
            self.on_notice(Notice.DEAFENED if self.deafened else Notice.UNDEAFENED)

    async def on_voice_server_update(self, data: Any) -> None:
        if endpoint := data.get("endpoint"):  # none while Discord looks for a new server
            self.session.endpoint = endpoint.removeprefix("wss://")
            self.session.token, self.session.server_id = data["token"], int(data["guild_id"])
            self._has_server.set()

    def _settle_in(self, channel_id: int) -> None:
        guild = self.client.get_guild(self.guild.id)
        channel = guild and guild.get_channel(channel_id)
        if isinstance(channel, VoiceChannel):
            moved, self.channel = channel.id != self.channel.id, channel
            if moved:
                self.on_notice(Notice.MOVED)

    async def _keep(self) -> None:
        try:
            await self._outlast_faults()
        except Exception:
            log.exception("The voice connection failed in server %s", self.guild.id)
        await self._end(Notice.LOST)

    async def _outlast_faults(self) -> None:
        clock = asyncio.get_running_loop().time
        attempts, outage_began = 0, clock()
        while True:
            up_since = clock()
            code = await self._listen()
            self.up = False
            if not attempts or clock() - up_since > STEADY_SECONDS:
                attempts, outage_began = 0, clock()
            step = self._remedy(code)
            while not self.up:
                log.info("Voice is down in server %s (close code %s)", self.guild.id, code)
                if code in FINAL or clock() - outage_began > GIVE_UP_SECONDS:
                    return
                await asyncio.sleep(min(max(attempts - 1, 0) ** 2 / 4, LONGEST_PAUSE))
                attempts += 1
                try:
                    await (self._identify if self._has_server.is_set() else step)()
                    self.up = True
                except NETWORK_ERRORS as error:
                    code = _close_code(error)
                    step = self._await_news if code in SENT_AWAY else self._rejoin

    def _remedy(self, code: int | None) -> Step:
        if code in SENT_AWAY:
            return self._await_news
        return self._rejoin if code in SESSION_OVER else self._resume

    async def _listen(self) -> int | None:
        """Handle messages until the websocket fails or Discord names another server."""
        polling = asyncio.create_task(self._poll())
        redirected = asyncio.create_task(self._has_server.wait())
        try:
            await asyncio.wait([polling, redirected], return_when=asyncio.FIRST_COMPLETED)
            return polling.result() if polling.done() else None
        finally:
            polling.cancel()
            redirected.cancel()

    async def _poll(self) -> int | None:
        try:
            while True:
                await self.session.poll()
        except NETWORK_ERRORS as error:
            return _close_code(error)
        except Exception:  # one odd message must not end a jam
            log.warning("Could not read a message from the voice server in %s", self.guild.id)
            return None

    async def _resume(self) -> None:
        async with asyncio.timeout(RESUME_SECONDS):
            await self.session.resume()

    async def _await_news(self) -> None:
        async with asyncio.timeout(NEWS_SECONDS):
            await self._has_server.wait()
        await self._identify()

    async def _rejoin(self) -> None:
        async with asyncio.timeout(ATTEMPT_SECONDS):
            await self._leave()
            await self._join()

    async def _join(self) -> None:
        self._has_state.clear()
        self._has_server.clear()
        self._leaving = False
        self._left.clear()
        await self.guild.change_voice_state(channel=self.channel, self_mute=True)
        await self._has_state.wait()
        await self._has_server.wait()
        await self._identify()

    async def _identify(self) -> None:
        self._has_server.clear()
        async with asyncio.timeout(ATTEMPT_SECONDS):
            await self.session.identify()

    async def _leave(self) -> None:
        """Leave, and wait for the echo, lest the next connection take it for a kick."""
        self._leaving = True
        if not self._left.is_set():
            await self.guild.change_voice_state(channel=None)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LEAVE_SECONDS):
                    await self._left.wait()

    async def _close(self) -> None:
        try:
            if self._keeper:
                self._keeper.cancel()
                await asyncio.wait([self._keeper])
            with contextlib.suppress(*NETWORK_ERRORS):
                await self._leave()
            await self.session.shut()
        finally:
            self.cleanup()

    async def _end(self, notice: Notice) -> None:
        if not self.ended:
            self.on_notice(notice)
            await self.disconnect()


def _close_code(error: Exception) -> int | None:
    return error.code if isinstance(error, discord.ConnectionClosed) else None
