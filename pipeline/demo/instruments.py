"""The demo's band, synthesised."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from jamline.pipeline.audio import RATE

Wave = NDArray[np.floating]


def _hertz(pitch: int) -> float:
    return float(440 * 2 ** ((pitch - 69) / 12))


def _time(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE), dtype=np.float32) / RATE


def _noise(samples: int, seed: int) -> Wave:
    return np.random.default_rng(seed).standard_normal(samples, np.float32)


def _band(wave: Wave, low: float, high: float) -> Wave:
    hertz = np.fft.rfftfreq(len(wave), 1 / RATE) + 1e-3
    gain = ((1 + (low / hertz) ** 4) * (1 + (hertz / high) ** 4)) ** -0.5
    return np.fft.irfft(np.fft.rfft(wave) * gain, len(wave))


def _note(wave: Wave) -> Wave:
    """At full height, and with no click at either end."""
    samples = np.arange(len(wave))
    edges = np.minimum(samples / (0.002 * RATE), samples[::-1] / (0.04 * RATE)).clip(0, 1)
    shaped: Wave = wave * edges / np.abs(wave).max()
    return shaped


@cache
def guitar(pitch: int, seconds: float, brightness: float) -> Wave:
    """Karplus and Strong's plucked string: a burst of noise, smoothed each time round."""
    period = round(RATE / _hertz(pitch))
    cycle = _band(_noise(period, pitch), 20, _hertz(pitch) + 6000 * brightness)
    cycles = [cycle]
    for _ in range(int(seconds * RATE / period)):
        cycle = 0.996 * (0.6 * cycle + 0.2 * np.roll(cycle, 1) + 0.2 * np.roll(cycle, -1))
        cycles.append(cycle)
    return _note(np.concatenate(cycles))


@cache
def electric(chord: tuple[int, ...], seconds: float) -> Wave:
    strings = np.zeros(round((seconds + 0.1) * RATE))
    for order, pitch in enumerate(chord):
        string = guitar(pitch, seconds, brightness=0.6)
        strummed = order * RATE // 400
        strings[strummed : strummed + len(string)] += string
    return _note(_band(np.tanh(2.5 * strings), 110, 4200))


@cache
def piano(pitch: int, seconds: float) -> Wave:
    time = _time(seconds)
    wave = 0.3 * _band(_noise(len(time), pitch), 100, 1500) * np.exp(-90 * time)  # the hammer
    for partial in range(1, 11):
        hertz = _hertz(pitch) * partial * (1 + 2e-4 * partial**2)  # stiff strings run sharp
        strings = np.sin(2 * np.pi * hertz * time) + np.sin(2 * np.pi * hertz * 1.0009 * time + 1)
        wave += strings * np.exp(-time * (0.7 + hertz / 900)) / partial**1.5
    return _note(wave)


@cache
def bass(pitch: int, seconds: float) -> Wave:
    return _note(np.tanh(1.5 * guitar(pitch, seconds, brightness=0.04)))


@cache
def kick() -> Wave:
    time = _time(0.3)
    phase = 2 * np.pi * (52 * time + 3 * (1 - np.exp(-35 * time)))
    return _note(
        np.sin(phase) * np.exp(-13 * time) + 0.2 * _noise(len(time), 1) * np.exp(-300 * time)
    )


@cache
def snare() -> Wave:
    time = _time(0.3)
    wires = _band(_noise(len(time), 2), 900, 8000) * np.exp(-20 * time)
    return _note(wires + np.sin(2 * np.pi * 190 * time) * np.exp(-28 * time))


@cache
def cymbal(ring_s: float) -> Wave:
    time = _time(4 * ring_s)
    return _note(_band(_noise(len(time), 3), 5500, 14000) * np.exp(-time / ring_s))


def room(wave: Wave, *, seconds: float, wet: float) -> Wave:
    time = _time(seconds)
    echoes = _band(_noise(len(time), 4), 150, 3500) * np.exp(-6 * time / seconds)
    echoes *= wet / np.linalg.norm(echoes)
    size = len(wave) + 3 * RATE  # room for the tail, at a size that transforms quickly
    spectrum = np.fft.rfft(wave, size) * np.fft.rfft(echoes.astype(np.float32), size)
    return wave + np.fft.irfft(spectrum, size)[: len(wave)]
