"""The spectrogram VAE, whose code is all that the paper's engines know of a clip."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from jamline.models.ear.spectra import MELS, Floats, levelled, log_mel
from jamline.models.lyricjam.gaussian import Gaussian

COLUMNS = 256
_FRAMES_A_COLUMN = 4
_RANGE = 6  # bels
_CHANNELS = (1, 8, 16, 32, 32)
_CORE = (_CHANNELS[-1], MELS // 16, COLUMNS // 16)


def spectrogram(samples: Floats) -> Tensor:
    """MELS by COLUMNS, from 0 to 1 whatever the level. A short clip is looped."""
    power = np.resize(10 ** log_mel(levelled(samples)), (COLUMNS, _FRAMES_A_COLUMN, MELS)).mean(1)
    return (torch.from_numpy(power).T.log10() / _RANGE + 5 / _RANGE).clamp(0, 1)


class SpectrogramVae(nn.Module):
    def __init__(self, latent: int) -> None:
        super().__init__()
        steps = list(pairwise(_CHANNELS))
        width = int(np.prod(_CORE))
        down = [part for a, b in steps for part in (nn.Conv2d(a, b, 4, 2, 1), nn.ReLU())]
        up = [
            part for a, b in steps[::-1] for part in (nn.ReLU(), nn.ConvTranspose2d(b, a, 4, 2, 1))
        ]
        self.encoder = nn.Sequential(*down, nn.Flatten(), nn.Linear(width, 2 * latent))
        self.decoder = nn.Sequential(
            nn.Linear(latent, width), nn.Unflatten(1, _CORE), *up, nn.Sigmoid()
        )
        for layer in self.modules():  # the default start shrinks the signal at every layer
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                nn.init.kaiming_normal_(layer.weight)

    def encode(self, spectrograms: Tensor) -> Gaussian:
        return Gaussian.split(self.encoder(2 * spectrograms[:, None] - 1))

    def decode(self, codes: Tensor) -> Tensor:
        pictures: Tensor = self.decoder(codes)
        return pictures[:, 0]
