"""When notes begin, and how regularly."""

import numpy as np

from jamline.models.ear.harmony import NOTE_RATE
from jamline.models.ear.spectra import FRAME_RATE, Floats, smoothed

TEMPOS = np.geomspace(50, 220, 200)
_BANDS = (0, 3, 12, 36, 60)  # in mels: kick and bass, snare and chords, melody, cymbals
_LAGS = 5 * FRAME_RATE
_BEATS = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])
_RATES = np.array([1 / 4, 1 / 3, 1 / 2, 1, 3 / 2, 2, 3, 4])
_TINY = 1e-6
ONSET_KINDS = len(_BANDS) + 2
TEMPO_CUES = ONSET_KINDS * (len(_BEATS) + len(_RATES) + 1) + 2


def onsets(mel: Floats, played: Floats) -> Floats:
    """Frames by kinds of onset: in each band, in all together, and of a new pitch."""
    loudness = 10 ** (0.2 * np.pad(mel - mel.max(), [(4, 0), (0, 0)], "edge"))
    # Against the loudest of a few earlier frames, so that a lost packet is not a note.
    before = np.maximum.reduce([loudness[:-4], loudness[1:-3], loudness[2:-2]])
    rises = (loudness[4:] - before).clip(0)
    roots = np.sqrt(played)
    fresh = (roots[2:] - roots[:-2]).clip(0).sum(1) / 200
    times = np.arange(len(mel)) * NOTE_RATE / FRAME_RATE
    pitch = np.interp(times, np.arange(len(fresh)) + 1, fresh)
    return np.column_stack([np.add.reduceat(rises, _BANDS, 1), rises.sum(1), pitch]).astype("f4")


def periodicity(starts: Floats) -> Floats:
    """Lags by kinds of onset: the autocorrelation."""
    pulses = smoothed(starts, 3) - smoothed(starts, 101)
    power = np.abs(np.fft.rfft(pulses, 2048, 0)) ** 2
    sums = np.fft.irfft(power, axis=0)[:_LAGS]
    overlap = (1 - np.arange(_LAGS) / len(starts)).clip(0.4)[:, None]
    return np.asarray(sums / (sums[0] + _TINY) / overlap, np.float32)


def _sampled(rows: Floats, places: Floats) -> Floats:
    low = places.astype(int)
    part = (places - low)[..., None]
    return np.asarray(rows[low] * (1 - part) + rows[low + 1] * part).reshape(len(places), -1)


def tempo_cues(echoes: Floats) -> Floats:
    """TEMPOS by TEMPO_CUES: how strongly the onsets repeat at each tempo's beat and its parts."""
    taper = np.cos(np.linspace(0, np.pi / 2, _LAGS))[:, None] ** 2
    spectrum = np.sqrt(np.fft.rfft(echoes * taper, 4096, 0).real.clip(0)) / 4
    beat = (60 * FRAME_RATE / TEMPOS)[:, None]
    speed = np.log2(TEMPOS / 115)
    return np.column_stack(
        [
            _sampled(echoes, beat * _BEATS),
            _sampled(spectrum, 4096 / beat * _RATES),
            np.tile(echoes[20:].max(0), (len(TEMPOS), 1)),
            speed,
            speed**2,
        ]
    ).astype(np.float32)


def rhythmic_traits(mel: Floats, starts: Floats, echoes: Floats) -> Floats:
    """How busy, sharp, regular, bright and even the playing is."""
    bands = np.log10(np.add.reduceat(10**mel, _BANDS, 1))
    level = np.log10((10**mel).sum(1))
    wobble = np.abs(np.fft.rfft(bands - bands.mean(0), 1000, 0)) ** 2 / len(mel)
    octaves = np.add.reduceat(wobble[:400], [1, 5, 10, 20, 40, 80, 160], 0)
    total, peak = starts[:, -2], starts[1:-1, -2]
    crests = peak[(peak > total[:-2]) & (peak >= total[2:])]
    top = np.quantile(total, 0.99)
    return np.concatenate(
        [
            np.log(starts.mean(0) + 1e-3),
            np.log(starts.std(0) + 1e-3),
            echoes[20:].max(0),
            echoes[20:].std(0),
            echoes[[6, 12]].ravel(),
            [np.log1p((crests > top * share).sum() * 1000 / len(mel)) for share in (0.25, 0.5)],
            bands.mean(0).clip(-5),
            bands.std(0),
            np.log(octaves + 0.01).ravel(),
            (np.quantile(level, [0.05, 0.25, 0.5, 0.95]) - level.max()).clip(-5),
        ]
    ).astype(np.float32)
