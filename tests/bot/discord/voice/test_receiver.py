"""The receive path on a virtual clock, with real encryption and Opus but no sockets."""

import asyncio
from types import SimpleNamespace

import davey
import numpy as np
import pytest

from jamline.bot.discord.voice.opus import OpusDecoder
from jamline.bot.discord.voice.receiver import LONGEST_BURST, PACKETS_A_SECOND, Receiver
from jamline.pipeline.mixer import Mixer
from tests.bot.discord.voice.hearing import loudness
from tests.loopback.voice import Network, Player, encode, tone
from tests.loopback.voice.ops import Op
from tests.loopback.voice.packets import seal
from tests.loopback.voice.room import Room

CHANNEL, BOT, ANA = 5, 1, 2
NOTE = encode(tone(440, 1))


class Bot:
    """The bot's davey session, welcomed straight into the room."""

    user_id, ssrc, transport_key, dave_protocol_version = BOT, 1, bytes(32), 1

    def __init__(self, room):
        self.room, self.datagrams, self.decrypted = room, [], 0
        self._session = davey.DaveSession(1, BOT, CHANNEL)
        self.dave_session = SimpleNamespace(decrypt=self._decrypt)

    def _decrypt(self, *arguments):
        self.decrypted += 1
        return self._session.decrypt(*arguments)

    def tell(self, op, data):
        if op == Op.EXTERNAL_SENDER:
            self._session.set_external_sender(data)
            self.room.group.hear(self, Op.KEY_PACKAGE, self._session.get_serialized_key_package())
        elif op == Op.WELCOME:
            self._session.process_welcome(data[2:])

    def relay(self, *packet):
        self.datagrams.append(seal(self.transport_key, len(self.datagrams), *packet))


class Rig:
    def __init__(self):
        self.room = Room(CHANNEL)
        self.room.group.committer = ANA
        self.bot = self.room.bot = Bot(self.room)
        self.ana = Player(self.room, ANA, 20, Network())
        self.ignored, self.now, self.blocks = set(), 0.0, []
        self.mixer = Mixer(OpusDecoder, 0)
        self.receiver = Receiver(self.bot, self.mixer, self.ignored.__contains__)

    def record(self, frames):
        self.bot.datagrams = []
        for frame in frames:
            self.ana.send(frame)
        return self.bot.datagrams

    def deliver(self, datagrams, every=0.02):
        for datagram in datagrams:
            self.receiver.receive(datagram, self.now)
            self.now += every
            self.blocks += self.mixer.pull(self.receiver.complete_until(self.now))

    def mix(self):
        self.blocks += self.mixer.flush(self.now)
        return np.frombuffer(b"".join(self.blocks), np.int16)


@pytest.fixture
async def rig():
    rig = Rig()
    rig.room.enter(rig.bot)
    rig.room.enter(rig.ana)
    for _ in range(5):
        await asyncio.sleep(0)
    rig.receiver.introduce(20, ANA)
    return rig


def decoded(frames):
    decoder = OpusDecoder()
    return np.concatenate([decoder.decode(frame) for frame in frames])


def test_audio_is_exact_across_both_wrap_arounds(rig):
    rig.ana.sequence, rig.ana.timestamp = 2**16 - 10, 2**32 - 20 * 960
    rig.deliver(rig.record(NOTE))
    assert np.array_equal(rig.mix()[:48_000], decoded(NOTE))
    assert rig.receiver.heard == {ANA}


def test_audio_that_precedes_its_introduction_is_kept(rig):
    rig.receiver.reset()
    rig.deliver(rig.record(NOTE))
    rig.receiver.introduce(20, ANA)
    assert np.array_equal(rig.mix()[:48_000], decoded(NOTE))


def test_a_stream_never_introduced_is_not_heard_and_delays_the_mix_only_once(rig):
    rig.receiver.reset()
    rig.deliver(rig.record(NOTE * 3))
    assert len(rig.blocks) >= 27
    assert not rig.mix().any()


def test_the_last_packets_of_someone_who_left_do_not_delay_the_mix(rig):
    rig.receiver.forget(ANA)
    rig.deliver(rig.record(NOTE))
    assert len(rig.blocks) >= 7
    assert not rig.mix().any()


@pytest.mark.parametrize("introduced", ["before", "after"])
def test_opted_out_audio_is_never_decrypted(rig, introduced):
    rig.ignored.add(ANA)
    if introduced == "after":
        rig.receiver.reset()
    rig.deliver(rig.record(NOTE))
    rig.receiver.introduce(20, ANA)
    assert not rig.mix().any()
    assert (rig.bot.decrypted, rig.receiver.heard) == (0, set())


@pytest.mark.parametrize("seconds", [1, 25])  # within the history, and beyond it
def test_replays_are_neither_heard_nor_taken_for_lost_keys(rig, seconds):
    datagrams = rig.record(NOTE * seconds)
    rig.deliver(datagrams)
    rig.deliver(datagrams[:100])
    assert not rig.mix()[round((seconds + 0.1) * 48_000) :].any()
    assert not rig.receiver.is_deaf


def test_plain_frames_are_refused_and_noticed(rig):
    rig.ana.encrypts = False
    for _ in range(3):  # brief spells, as when keys change, do not add up
        rig.deliver(rig.record(NOTE[:20]))
        rig.now += 5
    assert not rig.receiver.is_deaf
    rig.deliver(rig.record(NOTE * 2))
    assert rig.receiver.is_deaf
    assert not rig.mix().any()
    rig.ana.encrypts = True
    rig.deliver(rig.record(NOTE[:1]))
    assert not rig.receiver.is_deaf


def test_a_flooding_player_costs_little_and_is_heard_afterwards(rig):
    rig.deliver(rig.record(NOTE * 18), every=0.0001)
    assert rig.bot.decrypted <= LONGEST_BURST + 0.09 * PACKETS_A_SECOND
    rig.deliver(rig.record(NOTE))
    assert loudness(rig.mix()[24_000:48_000], 440) > 0.2
