"""One session with a voice server: its websocket, its UDP socket and its keys.

discord.py speaks the protocol, DAVE included. This replaces only its socket thread and its
reconnection logic (see link.py), so it leans on private names of the pinned version.
"""

import asyncio
import contextlib
import logging
import socket
from collections.abc import Callable, Iterator
from typing import Any

import discord
from discord.gateway import DiscordVoiceWebSocket
from discord.utils import MISSING
from discord.voice_state import VoiceConnectionState

log = logging.getLogger(__name__)

RECEIVE_BUFFER = 1 << 20  # rides out a stall of the event loop
LARGEST_DATAGRAM = 4096
MOST_A_READ = 1000  # datagrams: a flood may not hold the event loop for long
KEEP_SESSION = 4000  # closing with 1000 would end the session instead
DISCOVERY_RETRY = 0.5
WELCOME_SECONDS = 2.0  # for the group to take us back


class Session(VoiceConnectionState):
    def __init__(self, voice_client: discord.VoiceClient) -> None:
        super().__init__(voice_client, hook=self._on_message)
        # At DEBUG, this logger prints the transport key and the voice token.
        logging.getLogger("discord.gateway").addFilter(_is_not_debug)
        # The thread forgets a stop that comes just as it starts.
        while self._socket_reader.is_alive():
            self._socket_reader.stop()
            self._socket_reader.join(0.001)
        self.transport_key: bytes | None = None
        self.on_message: Callable[[int, Any], None] = lambda op, data: None
        self._last_op: int | None = None
        self._keepalives = 0
        self._expect_welcome_by = 0.0

    async def identify(self) -> None:
        await self.shut()
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setblocking(False)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
        self.dave_session, self._expect_welcome_by = None, 0.0
        self.dave_pending_transitions.clear()
        await self._handshake(resume=False, until=DiscordVoiceWebSocket.SESSION_DESCRIPTION)

    async def resume(self) -> None:
        """Replace the websocket alone; audio keeps flowing meanwhile."""
        await self._close_websocket(KEEP_SESSION)
        await self._handshake(resume=True, until=DiscordVoiceWebSocket.RESUMED)

    async def shut(self) -> None:
        self.transport_key = None
        if self.socket:
            self.socket.close()
            self.socket = MISSING
        await self._close_websocket(1000)

    async def poll(self) -> None:
        try:
            await self.ws.poll_event()
        except ValueError:  # davey refused a proposal, so we would miss the next epoch
            log.warning("Refused a message from the voice server; rejoining the encrypted group")
            await self.rejoin_group()

    async def rejoin_group(self) -> None:
        await self._recover_from_invalid_commit(0)

    def datagrams(self) -> Iterator[bytes]:
        """What has arrived. Polling is portable, and cheaper than a wake-up for each packet."""
        if self.transport_key:  # until then, IP discovery reads the socket
            yield from self._read()

    def keep_alive(self) -> None:
        """The bot never sends audio, and routers forget a silent UDP flow."""
        if self.transport_key:
            self._keepalives += 1
            with contextlib.suppress(OSError):
                self.send_packet(self._keepalives.to_bytes(8, "little"))

    async def _recover_from_invalid_commit(self, transition_id: int) -> None:
        # Messages already on their way will fail too. Asking again for each would void the key
        # package that the coming welcome is for, and so on for ever.
        now = asyncio.get_running_loop().time()
        if now >= self._expect_welcome_by:
            self._expect_welcome_by = now + WELCOME_SECONDS
            await super()._recover_from_invalid_commit(transition_id)

    def _read(self) -> Iterator[bytes]:
        # Nothing left is an OSError, and so is an ICMP error from an earlier send.
        with contextlib.suppress(OSError):
            for _ in range(MOST_A_READ):
                yield self.socket.recv(LARGEST_DATAGRAM)

    async def _handshake(self, *, resume: bool, until: int) -> None:
        self.ws = await DiscordVoiceWebSocket.from_connection_state(
            self, resume=resume, hook=self.hook, seq_ack=self.ws.seq_ack if resume else -1
        )
        self.ws.discover_ip = self._discover_ip  # type: ignore[method-assign]
        self._last_op = None
        while self._last_op != until:
            await self.poll()

    async def _discover_ip(self) -> tuple[str, int]:
        """Ask the server for our public address. Unlike discord.py, ask again if it gets lost."""
        loop = asyncio.get_running_loop()
        while True:
            self.send_packet(b"\0\1\0\x46" + self.ssrc.to_bytes(4) + bytes(66))
            retry_at = loop.time() + DISCOVERY_RETRY
            while loop.time() < retry_at:
                await asyncio.sleep(0.01)
                for reply in self._read():
                    if len(reply) == 74 and reply.startswith(b"\0\2"):
                        return reply[8:72].split(b"\0")[0].decode(), int.from_bytes(reply[72:])

    async def _on_message(self, _: DiscordVoiceWebSocket, message: dict[str, Any]) -> None:
        self._last_op = message["op"]
        if message["op"] == DiscordVoiceWebSocket.SESSION_DESCRIPTION:
            self.transport_key = bytes(self.secret_key)
        self.on_message(message["op"], message["d"])

    async def _close_websocket(self, code: int) -> None:
        if self.ws:
            with contextlib.suppress(TimeoutError):  # a dead peer never answers
                async with asyncio.timeout(0.5):
                    await self.ws.close(code)


def _is_not_debug(record: logging.LogRecord) -> bool:
    return record.levelno > logging.DEBUG
