"""The voice gateway over TLS and its UDP socket, for any number of channels."""

import asyncio
import itertools
import secrets
import struct
import time

from aiohttp import WSMsgType, web

from tests.loopback.voice.certificate import HOST
from tests.loopback.voice.ops import Op
from tests.loopback.voice.player import Network, Player
from tests.loopback.voice.room import BotSession, Room

MODE = "aead_xchacha20_poly1305_rtpsize"
DISCOVERY = struct.Struct(">HHI64sH")
PERFECT = Network()


class VoiceServer(asyncio.DatagramProtocol):
    def __init__(self, certificate):
        self.refuse_with = None  # a fault: the close code that every new websocket gets
        self._certificate = certificate
        self._rooms = {}
        self._tickets = {}  # by guild: (token, room, user id)
        self._sessions = {}  # by guild
        self._ssrcs = itertools.count(1000)

    async def start(self):
        app = web.Application()
        app.router.add_get("/", self._serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(
            self._runner, HOST, 0, ssl_context=self._certificate.server_context()
        ).start()
        self.endpoint = f"{HOST}:{self._runner.addresses[0][1]}"
        loop = asyncio.get_running_loop()
        self._udp, _ = await loop.create_datagram_endpoint(lambda: self, local_addr=(HOST, 0))
        return self

    async def close(self):
        for guild_id in list(self._tickets):
            self.dismiss(guild_id)
        await self._runner.cleanup()
        self._udp.close()

    async def __aenter__(self):
        return await self.start()

    async def __aexit__(self, *_):
        await self.close()

    def room(self, channel_id):
        if channel_id not in self._rooms:
            self._rooms[channel_id] = Room(channel_id)
        return self._rooms[channel_id]

    def bot(self, channel_id):
        return self.room(channel_id).bot

    def admit(self, guild_id, channel_id, user_id):
        """The token for VOICE_SERVER_UPDATE. It ends the bot's earlier session in that guild."""
        self.dismiss(guild_id)
        token = secrets.token_hex(8)
        self._tickets[guild_id] = token, self.room(channel_id), user_id
        self.room(channel_id).admitted_at = time.monotonic()
        return token

    def dismiss(self, guild_id):
        self._tickets.pop(guild_id, None)
        self._end_session(guild_id, 4014)

    def join(self, channel_id, user_id, network=PERFECT):
        room = self.room(channel_id)
        player = Player(room, user_id, next(self._ssrcs), network)
        player.encrypts = room.encrypted
        room.enter(player)
        return player

    async def settled(self, channel_id, timeout=20):
        """Wait until the bot is in the channel and everyone there shares one epoch."""
        room = self.room(channel_id)
        async with asyncio.timeout(timeout):
            while True:
                await asyncio.sleep(0.02)
                alone = len(room.members) == 1 or not room.encrypted
                grouped = room.group.settled and set(room.group.members) == set(room.members)
                if room.bot and (alone or grouped):
                    break
        await asyncio.sleep(0.05)  # nobody acknowledges a group's first commit

    def datagram_received(self, data, address):
        for session in self._sessions.values():
            if len(data) == DISCOVERY.size and DISCOVERY.unpack(data)[:3] == (1, 70, session.ssrc):
                session.address = address
                session.send_datagram(
                    DISCOVERY.pack(2, 70, session.ssrc, HOST.encode(), address[1])
                )
            elif address == session.address:
                session.keepalives += 1

    def _end_session(self, guild_id, code):
        if session := self._sessions.pop(guild_id, None):
            session.close(code)

    async def _serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": Op.HELLO, "d": {"heartbeat_interval": 13_750}})
        first = await socket.receive()
        if first.type is not WSMsgType.TEXT:
            return socket
        op, data = first.json()["op"], first.json()["d"]
        session = None if self.refuse_with else self._open_session(op, data)
        if not session:
            await socket.close(code=self.refuse_with or 4006)
            return socket
        session.heard_ops.append(op)
        writer = asyncio.create_task(
            session.write_to(socket, request.transport, max(data.get("seq_ack", 0), 0))
        )
        async for message in socket:
            if message.type is WSMsgType.BINARY:
                self._hear(session, message.data[0], message.data[1:])
            elif message.type is WSMsgType.TEXT:
                self._hear(session, message.json()["op"], message.json()["d"])
        await asyncio.wait([writer], timeout=0.05)  # it may be the one that is closing
        writer.cancel()
        await asyncio.gather(writer, return_exceptions=True)
        return socket

    def _open_session(self, op, data):
        guild_id = int(data["server_id"])
        token, room, user_id = self._tickets.get(guild_id, (None, None, None))
        if data["token"] != token:
            return None
        if op == Op.RESUME:
            if room.bot:
                room.bot.tell(Op.RESUMED, None)
            return room.bot
        self._end_session(guild_id, 4006)
        session = BotSession(room, user_id, next(self._ssrcs), self._udp)
        self._sessions[guild_id] = session
        port = self._udp.get_extra_info("sockname")[1]
        modes = ["aead_aes256_gcm_rtpsize", MODE]
        session.tell(Op.READY, {"ssrc": session.ssrc, "ip": HOST, "port": port, "modes": modes})
        return session

    def _hear(self, session, op, data):
        room = session.room
        session.heard_ops.append(op)
        if op == Op.HEARTBEAT:
            session.tell(Op.HEARTBEAT_ACK, {"t": data["t"]})
        elif op == Op.SELECT_PROTOCOL and session in self._sessions.values():
            description = {"mode": MODE, "secret_key": list(session.key)}
            description["dave_protocol_version"] = int(room.encrypted)
            session.tell(Op.SESSION_DESCRIPTION, description)
            room.bot = session
            room.enter(session)
        elif session is room.bot:
            room.group.hear(session, op, data)
