"""What a rehearsal room and Discord do to a sound on its way to the ear."""

from collections.abc import Sequence

import av
import numpy as np
import soxr
from scipy import signal

from jamline.models.ear.spectra import Floats, levelled
from jamline.models.hearing import EAR_RATE

_OPUS_RATE = 48_000
_PACKET = 960  # 20 ms
_MOST_APART_SECONDS = 0.3


def decibels(rng: np.random.Generator, low: float, high: float) -> float:
    return float(10 ** (rng.uniform(low, high) / 20))


def hiss(length: int, rng: np.random.Generator) -> Floats:
    """Anything from white noise to a fan's rumble."""
    noise = signal.lfilter(
        [1], [1, -rng.choice([0, 0.5, 0.9, 0.98, 0.997])], rng.normal(size=length)
    )
    if rng.random() < 0.5:
        shape = signal.butter(1, rng.uniform(200, 5000), rng.choice(["low", "high"]), fs=EAR_RATE)
        noise = signal.lfilter(*shape, noise)
    return levelled(noise)


def hum(length: int, rng: np.random.Generator) -> Floats:
    """Mains hum, from one pure tone to a ground loop's buzz."""
    phase = 2 * np.pi * (rng.choice([50, 60]) + rng.normal(0, 0.05)) * np.arange(length) / EAR_RATE
    cycle = np.linspace(0, 2 * np.pi, 2048)
    harmonics = np.arange(1, rng.choice([2, 4, 6, 10, 30, 60]), rng.choice([1, 1, 2]))
    heights = rng.uniform(0.2, 1, len(harmonics)) / harmonics ** rng.uniform(0, 2)
    wave = np.sin(cycle[:, None] * harmonics + rng.uniform(0, 7, len(harmonics))) @ heights
    return levelled(np.interp(phase * rng.choice([1, 1, 1, 2]) % (2 * np.pi), cycle, wave))


def room_tone(length: int, rng: np.random.Generator) -> Floats:
    """Hiss, hum or both."""
    kind = rng.integers(4)
    if kind < 2:
        return (hiss, hum)[kind](length, rng)
    return levelled(hiss(length, rng) + hum(length, rng) * decibels(rng, -10, 30))


def apart(players: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """The players mixed, each late by up to 300 ms."""
    length = min(map(len, players))
    most = rng.choice([0, 0.1, _MOST_APART_SECONDS]) * EAR_RATE
    late = [np.pad(player, (int(rng.uniform(0, most)), 0))[:length] for player in players]
    return np.asarray(np.sum(late, 0), np.float32)


def through_opus(samples: Floats, loss: float, rng: np.random.Generator) -> Floats:
    """Through 64 kbps mono Opus. A lost packet leaves a gap, which is the worst case."""
    encoder = av.CodecContext.create("libopus", "w")
    decoder = av.CodecContext.create("libopus", "r")
    assert isinstance(encoder, av.AudioCodecContext)
    assert isinstance(decoder, av.AudioCodecContext)
    for codec in (encoder, decoder):
        codec.sample_rate, codec.layout, codec.format = _OPUS_RATE, "mono", "s16"
    encoder.bit_rate = 64_000
    encoder.options = {"compression_level": "3"}
    pcm = (soxr.resample(samples, EAR_RATE, _OPUS_RATE).clip(-1, 1) * 32767).round()
    frame = av.AudioFrame.from_ndarray(pcm.astype(np.int16)[None], "s16", "mono")
    frame.sample_rate = _OPUS_RATE
    received = [
        np.zeros(_PACKET) if rng.random() < loss else decoder.decode(packet)[0].to_ndarray()[0]
        for packet in [*encoder.encode(frame), *encoder.encode(None)]
    ]
    heard = soxr.resample(np.concatenate(received).astype(np.float32), _OPUS_RATE, EAR_RATE)
    return np.asarray(np.pad(heard, (0, _PACKET))[: len(samples)].round() / 32768, np.float32)


def through_discord(samples: Floats, rng: np.random.Generator) -> Floats:
    """A room's echo and noise, a drifting gain at any level, then Opus with packet loss."""
    sound = levelled(samples)
    if rng.random() < 0.4:
        times = np.arange(int(rng.uniform(0.15, 0.6) * EAR_RATE))
        tail = rng.normal(size=len(times)) * 1000 ** (-times / len(times))
        echo = levelled(signal.oaconvolve(sound, tail)[: len(sound)])
        sound = sound + echo * decibels(rng, -18, -3)
    if rng.random() < 0.7:
        sound = sound + room_tone(len(sound), rng) * decibels(rng, -50, -18)
    drift = np.interp(np.linspace(0, 3, len(sound)), range(4), rng.normal(0, 1.5, 4))
    sound = np.asarray(sound * 10 ** (drift / 20) * decibels(rng, -32, 4), np.float32)
    return through_opus(sound, rng.choice([0, 0, 0.005, 0.02, 0.05]), rng)
