"""A member of a voice channel, on Discord's own DAVE library, so that it checks the bot's."""

import asyncio
import random
from dataclasses import dataclass

import dave

from jamline.pipeline.audio import RATE
from tests.loopback.voice.ops import Op
from tests.loopback.voice.packets import SILENCE


@dataclass(frozen=True)
class Network:
    """The way from a player to the bot. Jitter above a packet's length reorders packets."""

    jitter: float = 0  # the longest extra delay, in seconds
    loss: float = 0
    duplicates: float = 0


class Player:
    def __init__(self, room, user_id, ssrc, network):
        self.user_id, self.ssrc, self.network = user_id, ssrc, network
        self.encrypts = True
        self._room = room
        self._loop = asyncio.get_running_loop()
        self._random = random.Random(user_id)
        self.sequence = self._random.getrandbits(16)
        self.timestamp = self._random.getrandbits(32)
        self._stopped_at = None
        self._session = dave.Session()
        self._encryptor = dave.Encryptor()
        self._encryptor.assign_ssrc_to_codec(ssrc, dave.Codec.opus)

    async def play(self, packets, milliseconds=20):
        """Send in real time, then stop as Discord's client does: with five frames of silence."""
        due = self._loop.time()
        if self._stopped_at is not None:
            self.timestamp += round((due - self._stopped_at) * RATE)
        for packet in [*packets, *[SILENCE] * 5]:
            length = 20 if packet == SILENCE else milliseconds
            self.send(packet, round(length * RATE / 1000))
            due += length / 1000
            await asyncio.sleep(due - self._loop.time())
        self._stopped_at = due

    def send(self, frame, samples=960):
        """Send one Opus packet now. Like a real client, send nothing before there is a key."""
        self.sequence += 1
        self.timestamp += samples
        if self.encrypts and frame != SILENCE:
            if not self._encryptor.has_key_ratchet():
                return
            frame = self._encryptor.encrypt(dave.MediaType.audio, self.ssrc, frame)
        chance = self._random
        if chance.random() < self.network.loss:
            return
        packet = self.ssrc, self.sequence, self.timestamp - samples, frame
        for _ in range(1 + (chance.random() < self.network.duplicates)):
            if delay := chance.random() * self.network.jitter:
                self._loop.call_later(delay, self._room.relay, *packet)
            else:
                self._room.relay(*packet)

    def leave(self):
        self._room.leave(self)

    def tell(self, op, data):
        self._loop.call_soon(self._handle, op, data)

    def _handle(self, op, data):
        if self not in self._room.members:
            return
        session, known = self._session, self._room.ever_seen
        match op:
            case Op.EXTERNAL_SENDER | Op.PREPARE_EPOCH:
                session.init(1, self._room.group.channel_id, str(self.user_id))
                session.set_external_sender(self._room.group.sender.package)
                self._answer(Op.KEY_PACKAGE, session.get_marshalled_key_package())
            case Op.PROPOSALS:
                self._answer(Op.COMMIT_WELCOME, session.process_proposals(data, known))
            case Op.ANNOUNCE_COMMIT:
                self._prepare(data[:2], session.process_commit(data[2:]))
            case Op.WELCOME:
                self._prepare(data[:2], session.process_welcome(data[2:], known))
            case Op.EXECUTE_TRANSITION:
                self._take_new_key()

    def _prepare(self, transition, roster):
        assert isinstance(roster, dict), f"libdave refused the new epoch: {roster}"
        if transition_id := int.from_bytes(transition):
            self._answer(Op.TRANSITION_READY, {"transition_id": transition_id})
        else:
            self._take_new_key()

    def _take_new_key(self):
        self._encryptor.set_key_ratchet(self._session.get_key_ratchet(str(self.user_id)))

    def _answer(self, op, data):
        self._room.group.hear(self, op, data)
