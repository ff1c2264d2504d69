"""Spectrograms, without librosa: its compiler would add seconds to a worker's start."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

from jamline.models.hearing import EAR_RATE

Floats = NDArray[np.float32]

MELS = 80
FRAME_RATE = 100
_WINDOW = 400


def levelled(samples: Floats) -> Floats:
    """At a fixed loudness, so that nothing downstream depends on the microphone's level."""
    centred = samples - samples.mean()
    return np.asarray(centred * (0.1 / max(float(centred.std()), 1e-9)), np.float32)


def magnitudes(samples: Floats, window: int, hop: int) -> Floats:
    """Frames by frequencies."""
    spectrum = torch.stft(
        torch.from_numpy(samples),
        window,
        hop,
        window=torch.hann_window(window),
        return_complex=True,
    )
    return np.asarray(np.abs(spectrum.numpy().T[:-1]))


@cache
def _mel_filters() -> Floats:
    """Slaney's scale, which Whisper uses: linear up to 1 kHz (15 mels), logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(EAR_RATE / 2000) / step, MELS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_WINDOW, 1 / EAR_RATE)[:, None]
    slopes = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return np.asarray(slopes.clip(0) * 2 / (high - low), np.float32)


def log_mel(samples: Floats) -> Floats:
    """Frames by mel bands: log10 of the power, over a range of 80 dB."""
    power = torch.from_numpy(magnitudes(samples, _WINDOW, EAR_RATE // FRAME_RATE)).square()
    bels = (power @ torch.from_numpy(_mel_filters())).clamp_min(1e-10).log10()
    return bels.clamp_min(bels.max() - 8).numpy()


def smoothed(rows: Floats, width: int) -> Floats:
    """The moving average down the rows, over an odd width."""
    sums = np.pad(rows, [(width // 2 + 1, width // 2), (0, 0)], "edge").cumsum(0, np.float64)
    return np.asarray((sums[width:] - sums[:-width]) / width, np.float32)
