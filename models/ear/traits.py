"""Everything that is measured in a clip before anything learned is applied."""

from typing import NamedTuple

import numpy as np

from jamline.models.ear import harmony, rhythm
from jamline.models.ear.encoder import Encoder
from jamline.models.ear.spectra import FRAME_RATE, MELS, Floats, levelled, log_mel

TEXTURE = 204
_FRAMES = 10 * FRAME_RATE


class Traits(NamedTuple):
    """Of one clip or, with a leading axis, of many."""

    timbre: Floats  # the encoder's statistics
    texture: Floats  # rhythm, dynamics and harmony
    echoes: Floats  # the onsets' autocorrelation
    pitches: Floats  # the clip's pitch profiles
    opening: Floats  # those of its first second


def measure(samples: Floats, encoder: Encoder) -> Traits:
    sound = levelled(samples)
    mel, played = log_mel(sound), harmony.notes(sound)
    frames = harmony.profiles(played)
    starts = rhythm.onsets(mel, played)
    echoes = rhythm.periodicity(starts)
    texture = [rhythm.rhythmic_traits(mel, starts, echoes), harmony.harmonic_traits(played, frames)]
    return Traits(
        # A short clip is looped, since the encoder's statistics shift with the length.
        encoder.timbre(np.resize(mel, (_FRAMES, MELS))),
        np.concatenate(texture),
        echoes,
        frames.mean(0),
        harmony.opening(played, frames),
    )
