"""A voice channel: who is in it, and the bot's session there."""

import asyncio
import json
import random
import secrets
from collections import deque

from tests.loopback.voice import mls
from tests.loopback.voice.group import Group
from tests.loopback.voice.ops import Op
from tests.loopback.voice.packets import seal


class Room:
    def __init__(self, channel_id):
        self.group = Group(channel_id)
        self.members = []
        self.ever_seen = set()
        self.bot = None
        self.admitted_at = None  # when the bot last asked to join
        self.encrypted = True  # False is a stage channel, which has no DAVE layer

    def enter(self, member):
        others = list(self.members)
        self.members.append(member)
        self.ever_seen.add(str(member.user_id))
        member.tell(Op.CLIENTS_CONNECT, {"user_ids": [str(other.user_id) for other in others]})
        for other in others:
            other.tell(Op.CLIENTS_CONNECT, {"user_ids": [str(member.user_id)]})
            member.tell(Op.SPEAKING, _speaking(other))
            other.tell(Op.SPEAKING, _speaking(member))
        if self.encrypted:
            member.tell(Op.EXTERNAL_SENDER, self.group.sender.package)

    def leave(self, member):
        if member is self.bot:
            self.bot = None
        if member in self.members:
            self.members.remove(member)
            for other in self.members:
                other.tell(Op.CLIENT_DISCONNECT, {"user_id": str(member.user_id)})
            self.group.drop(member)

    def relay(self, *packet):
        if self.bot:
            self.bot.relay(*packet)


def _speaking(member):
    return {"user_id": str(member.user_id), "ssrc": member.ssrc, "speaking": 1}


class BotSession:
    """The bot's session in a room. It outlives a websocket, so that it can be resumed."""

    def __init__(self, room, user_id, ssrc, udp):
        self.room, self.user_id, self.ssrc = room, user_id, ssrc
        self.key = secrets.token_bytes(32)
        self.address = None
        self.heard_ops = []
        self.keepalives = 0
        self.datagrams = deque(maxlen=500)  # the latest, for tests to replay
        self.misses_next_commit = False  # a fault: the group then moves on without the bot
        self._udp = udp
        self._random = random.Random(ssrc)
        self._nonce = 0
        self._history = []
        self._outbox = asyncio.Queue()
        self._transport = None

    async def write_to(self, socket, transport, seq_ack=0):
        """Feed a websocket, starting with whatever the bot has missed."""
        self._transport = transport
        self._outbox = outbox = asyncio.Queue()
        for message in self._history[seq_ack:]:
            outbox.put_nowait(message)
        while not isinstance(message := await outbox.get(), int):
            await (socket.send_str if isinstance(message, str) else socket.send_bytes)(message)
        await socket.close(code=message)

    def tell(self, op, data):
        if op == Op.ANNOUNCE_COMMIT and self.misses_next_commit:
            self.misses_next_commit = False
            ready = {"transition_id": int.from_bytes(data[:2])}
            loop = asyncio.get_running_loop()
            loop.call_soon(self.room.group.hear, self, Op.TRANSITION_READY, ready)
            return
        seq = len(self._history) + 1
        if isinstance(data, bytes):
            message = seq.to_bytes(2) + op.to_bytes(1) + data
        else:
            message = json.dumps({"op": op, "d": data, "seq": seq})
        self._history.append(message)
        self._outbox.put_nowait(message)

    def relay(self, ssrc, sequence, timestamp, frame):
        shape = self._random.getrandbits(8)
        self._nonce += 1
        datagram = seal(
            *(self.key, self._nonce, ssrc, sequence, timestamp, frame),
            csrcs=shape & 1,
            words=shape >> 1 & 3,
            padding=shape >> 3 & 3,
            marker=shape >> 7,
        )
        self.datagrams.append(datagram)
        self.send_datagram(datagram)

    def send_datagram(self, datagram):
        self._udp.sendto(datagram, self.address)

    def close(self, code):
        """Close the websocket. Only a crashed server (4015) leaves the session to be resumed."""
        self._outbox.put_nowait(code)
        if code != 4015:
            self.room.leave(self)

    def drop(self, *, resumable=True):
        """Cut the TCP connection without a word."""
        self._transport.abort()
        if not resumable:
            self.room.leave(self)

    def propose_for_wrong_epoch(self):
        group = self.room.group
        proposal = group.sender.propose(group.channel_id, group.epoch + 7, [mls.remove(0)])
        self.tell(Op.PROPOSALS, proposal)
