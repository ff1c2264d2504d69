"""A player's sound on its way to the soundcheck: a room, a gate, Opus and the mixer."""

import numpy as np

from jamline.bot.discord.voice.opus import OpusDecoder
from jamline.pipeline.audio import RATE
from jamline.pipeline.mixer import BLOCK, Mixer, Packet
from jamline.pipeline.soundcheck import Soundcheck
from tests.loopback.voice import encode


def in_a_room(samples):
    return samples + np.random.default_rng(0).normal(0, 0.001, len(samples))


def gate(samples, opened, shut, depth=0):
    """In a room, behind a gate that opens and shuts for so many seconds, moving in 20 ms."""
    time = np.arange(len(samples)) / RATE % (opened + shut)
    return in_a_room(samples) * np.interp(
        time, [0, 0.02, opened, opened + 0.02], [depth, 1, 1, depth]
    )


def check(samples, lost=()):
    mixer, soundcheck = Mixer(OpusDecoder, 0), Soundcheck()
    mixer.taps.append(soundcheck.hear)
    for index, payload in enumerate(encode(samples)):
        if index not in lost:
            mixer.push(1, 1, Packet(960 * index, index, payload), index / 50)
        list(mixer.pull(index / 50))
    list(mixer.flush(len(samples) / RATE - BLOCK / RATE))
    return soundcheck.report(1)
