"""Which notes sound, and what they say about key and mood."""

from itertools import combinations

import numpy as np

from jamline.models.ear.spectra import Floats, magnitudes, smoothed
from jamline.models.hearing import EAR_RATE

NOTE_RATE = 20  # frames a second
PROFILES = 9
_WINDOW = 4096
_LOWEST, _OCTAVES = 24, 7  # MIDI notes, from C1
_NOTES = np.arange(_LOWEST, _LOWEST + 12 * _OCTAVES)
_TINY = 1e-6

KEYS = (
    *(f"{name} major" for name in "C Db D Eb E F F# G Ab A Bb B".split()),  # noqa: SIM905
    *(f"{name} minor" for name in "C C# D Eb E F F# G G# A Bb B".split()),  # noqa: SIM905
)


def _on_every_root(*intervals: int) -> Floats:
    shape = np.isin(np.arange(12), intervals) / np.sqrt(len(intervals))
    return np.array([np.roll(shape, root) for root in range(12)], np.float32).T


_TRIADS = np.hstack([_on_every_root(0, 4, 7), _on_every_root(0, 3, 7)])
# Three-note chords, one of each shape. Unlike intervals, they tell major from minor.
_TRICHORDS = sorted(
    {min((a, b), (b - a, 12 - a), (12 - b, 12 - b + a)) for a, b in combinations(range(1, 12), 2)}
)


def notes(samples: Floats) -> Floats:
    """Frames by semitones: the spectrum's peaks, placed by the band's own tuning."""
    spectrum = magnitudes(samples, _WINDOW, EAR_RATE // NOTE_RATE)[:, : _WINDOW // 4]
    excess = (spectrum - 1.5 * smoothed(spectrum.T, 25).T)[:, 1:-1]
    middle = spectrum[:, 1:-1]
    frames, bins = np.nonzero(
        (middle > spectrum[:, :-2]) & (middle > spectrum[:, 2:]) & (excess > 0)
    )
    below, at, above = (np.log(spectrum[frames, bins + step] + _TINY) for step in range(3))
    exact = bins + 1 + 0.5 * (above - below) / (2 * at - below - above + _TINY)
    pitches = 69 + 12 * np.log2(exact * EAR_RATE / _WINDOW / 440)
    heights = excess[frames, bins] ** 0.7
    turns = np.exp(2j * np.pi * pitches) * heights * (pitches > 50)  # the bass is too blurred
    pitches = pitches - np.angle(turns.sum()) / (2 * np.pi)
    nearest = pitches.round().astype(int) - _LOWEST
    weights = heights * np.cos(np.pi * pitches) ** 2
    kept = (nearest >= 0) & (nearest < len(_NOTES))
    cells = frames[kept] * len(_NOTES) + nearest[kept]
    sums = np.bincount(cells, weights[kept], len(spectrum) * len(_NOTES))
    return sums.reshape(len(spectrum), -1).astype(np.float32)


def _chroma(played: Floats, centre: float, width: float) -> Floats:
    """Pitch classes in one register."""
    register = np.exp(-0.5 * ((_NOTES - centre) / width) ** 2, dtype=np.float32)
    return np.asarray((played * register).reshape(len(played), -1, 12).sum(1))


def _shares(rows: Floats) -> Floats:
    """Each frame sums to about 1, less when it is nearly silent."""
    totals = rows.sum(1, keepdims=True)
    return np.asarray(rows / (totals + 0.2 * totals.mean() + _TINY))


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + _TINY))


def profiles(played: Floats) -> Floats:
    """Frames by PROFILES by pitch classes: how much each is a note, a bass note or a root."""
    held = smoothed(played, 9)
    chroma = _chroma(held, 62, 16)
    strong = held * (held > 0.3 * held.max(1, keepdims=True))
    lowest = _shares(_chroma(strong * (np.cumsum(strong > 0, 1) == 1), 40, 30))
    fits = _unit(smoothed(chroma, 11)) @ _TRIADS + 0.1 * np.tile(smoothed(lowest, 11), 2)
    chords = _shares(np.exp(25 * (fits - fits.max(1, keepdims=True))) * chroma.sum(1)[:, None])
    rising = np.diff(held, axis=0, prepend=held[:1]).clip(0)
    return np.stack(
        [
            _shares(_chroma(played, 40, 7)),
            _shares(_chroma(played, 60, 8)),
            _shares(_chroma(played, 80, 8)),
            _shares(_chroma(played**3, 66, 14)),
            _shares(_chroma(rising, 62, 16)),
            lowest,
            chords[:, :12],
            chords[:, 12:],
            chords[:, :12] * _shares(chroma**2) + chords[:, 12:] * _shares(chroma**2),
        ],
        1,
    )


def opening(played: Floats, frames: Floats) -> Floats:
    """The profiles of the first sound: a piece tends to begin at home."""
    loudness = played.sum(1)
    start = int(np.argmax(loudness > 0.3 * np.median(loudness[loudness >= loudness.mean() / 2])))
    return np.asarray(frames[start : start + NOTE_RATE].mean(0))


def _shapes(chroma: Floats) -> list[float]:
    """How much of each interval and three-note chord there is, whatever the key."""
    unit = _unit(chroma)
    up = [np.roll(unit, -step, 1) for step in range(12)]
    return [
        *((unit * up[step]).sum(1).mean() for step in range(1, 7)),
        *((unit * up[a] * up[b]).sum(1).mean() for a, b in _TRICHORDS),
    ]


def harmonic_traits(played: Floats, frames: Floats) -> Floats:
    """Consonance, chord quality, register and the pace of change, whatever the key."""
    chroma = _chroma(played, 64, 16)
    unit, shares = _unit(chroma), _shares(played)
    fits = _unit(smoothed(chroma, 15)) @ _TRIADS
    major, minor = fits[:, :12].max(1), fits[:, 12:].max(1)
    whole = frames.mean(0)
    changes = [1 - (unit[lag:] * unit[:-lag]).sum(1).mean() for lag in (2, 5, 10, 20, 40)]
    clashes = [(shares[:, step:] * shares[:, :-step]).sum(1).mean() for step in (1, 2, 12)]
    return np.array(
        [
            *_shapes(chroma),
            *_shapes(smoothed(chroma, 21)),
            *_shapes(_shares(chroma).mean(0, keepdims=True)),
            *np.abs(np.fft.rfft(_shares(chroma).mean(0)))[1:],
            *shares.mean(0).reshape(-1, 12).sum(1),
            *np.linalg.norm(whole, axis=1),
            *changes,
            *np.sqrt(clashes),
            major.mean(),
            minor.mean(),
            (major - minor).mean(),
            whole[6].sum() - whole[7].sum(),
            np.log(played.sum(1).mean() + 1),
            np.linalg.norm(shares, axis=1).mean(),
        ],
        np.float32,
    )
