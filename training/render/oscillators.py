"""Plays composed pieces on bare waveforms, which are music though they sound like hum."""

import numpy as np

from jamline.models.ear.spectra import Floats
from jamline.models.hearing import EAR_RATE
from jamline.training.render.composer import DRUMS, Piece, compose, programs


def render_bare(piece: Piece, seconds: float) -> Floats:
    """Sines, squares or saws, held or plucked; every drum is a click or a burst of noise."""
    rng = np.random.default_rng(piece.seed)
    harmonics = np.arange(1, rng.choice([2, 2, 4, 9]), rng.choice([1, 2]))
    fade, drum_fade = rng.choice([0, 0, 2, 6]), rng.uniform(30, 300)
    rise, are_clicks = rng.choice([0.001, 0.01, 0.05]), rng.random() < 0.3
    sound = np.zeros(round(seconds * EAR_RATE), np.float32)
    for note in compose(piece, seconds):
        start, length = (round(beats * 60 / piece.bpm * EAR_RATE) for beats in note[1:3])
        place = sound[start : start + length]
        times = np.arange(len(place), dtype=np.float32) / EAR_RATE
        if programs(piece)[note.player] == DRUMS:
            burst = np.sin(6000 * times) if are_clicks else rng.normal(size=len(times))
            if note.start % 1 < 0.1 or note.start % 1 > 0.9:  # on the beats, as a metronome is
                place += burst * np.exp(-drum_fade * times)
            continue
        hertz = 440 * 2 ** ((note.pitch - 69) / 12)
        audible = harmonics[harmonics * hertz < EAR_RATE / 2].astype(np.float32)
        wave = np.sin(2 * np.pi * hertz * times[:, None] * audible) @ (1 / audible)
        place += wave * np.exp(-fade * times) * (np.minimum(times, times[::-1]) / rise).clip(0, 1)
    return sound / np.float32(16)
