"""The small learned part of the ear. Each head takes a batch of clips' traits."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from jamline.models.ear.encoder import TIMBRE
from jamline.models.ear.harmony import PROFILES
from jamline.models.ear.rhythm import TEMPO_CUES, tempo_cues
from jamline.models.ear.traits import TEXTURE, Traits
from jamline.models.hearing import Sound

SOUNDS = tuple(Sound)
_FARTHEST = 4  # standard deviations: an unfamiliar sound must not throw a head off
_ROTATIONS = (torch.arange(12)[:, None] + torch.arange(12)) % 12


class Standardise(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))

    def fit(self, rows: Tensor) -> None:
        self.mean, self.deviation = rows.mean(0), rows.std(0) + 1e-6

    def forward(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean) / self.deviation).clamp(-_FARTHEST, _FARTHEST)


def description(traits: Traits) -> Tensor:
    return torch.from_numpy(np.hstack([traits.timbre, traits.texture]))


class SoundHead(nn.Module):
    """Logits for SOUNDS."""

    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(TIMBRE + TEXTURE)
        self.layers = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(TIMBRE + TEXTURE, 32), nn.ReLU(), nn.Linear(32, len(SOUNDS))
        )

    def forward(self, described: Tensor) -> Tensor:
        logits: Tensor = self.layers(self.standardise(described))
        return logits


class Presence(nn.Module):
    """The logit that a clip has a pulse, and that it has a key."""

    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(TEXTURE)
        self.layers = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(TEXTURE, 32), nn.ReLU(), nn.Linear(32, 2)
        )

    def forward(self, texture: Tensor) -> Tensor:
        logits: Tensor = self.layers(self.standardise(texture))
        return logits


def cues(traits: Traits) -> Tensor:
    return torch.from_numpy(np.stack([tempo_cues(echoes) for echoes in traits.echoes]))


class TempoHead(nn.Module):
    """Log-probabilities for TEMPOS, each scored from its own cues."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(TEMPO_CUES, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, cues: Tensor) -> Tensor:
        scores: Tensor = self.layers(cues)
        return scores[..., 0].log_softmax(-1)


class KeyHead(nn.Module):
    """Scores for KEYS: a major and a minor template, slid over the twelve tonics."""

    def __init__(self) -> None:
        super().__init__()
        self.templates = nn.Parameter(torch.zeros(2, PROFILES, 12))

    def forward(self, pitches: Tensor) -> Tensor:
        # Square roots, since a note's absence says more than its abundance.
        roots = (pitches + 0.01).sqrt()
        roots = roots - roots.mean(-1, keepdim=True)
        return torch.einsum("cptn,mpn->cmt", roots[..., _ROTATIONS], self.templates).flatten(1)


class MoodHead(nn.Module):
    """Valence and arousal, from -1 to 1: kernel regression, squashed to fill the scales."""

    CUES = TIMBRE + TEXTURE + 2
    SIZE = 192
    projection: Tensor
    supports: Tensor  # the training clips, projected
    pulls: Tensor  # each one's weight in the two scales
    centre: Tensor

    def __init__(self, supports: int) -> None:
        super().__init__()
        self.standardise = Standardise(self.CUES)
        self.register_buffer("projection", torch.zeros(self.CUES, self.SIZE))
        self.register_buffer("supports", torch.zeros(supports, self.SIZE))
        self.register_buffer("pulls", torch.zeros(supports, 2))
        self.register_buffer("centre", torch.zeros(2))

    def likeness(self, points: Tensor) -> Tensor:
        return torch.exp(-torch.cdist(points, self.supports).square())

    def forward(self, cues: Tensor) -> Tensor:
        points = self.standardise(cues) @ self.projection
        return torch.tanh(self.likeness(points) @ self.pulls - self.centre)


class Heads(nn.Module):
    def __init__(self, supports: int = 0) -> None:
        super().__init__()
        self.sound, self.presence, self.mood = SoundHead(), Presence(), MoodHead(supports)
        self.tempo, self.key, self.opening = TempoHead(), KeyHead(), KeyHead()

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = load_file(path)
        heads = cls(len(saved["mood.supports"]))
        heads.load_state_dict(saved)
        return heads.eval()

    def save(self, path: Path) -> None:
        save_file({name: value.contiguous() for name, value in self.state_dict().items()}, path)

    def mood_cues(self, traits: Traits) -> Tensor:
        """The description, and the mode: with the first chord's say, and without."""
        keys = self.key(torch.from_numpy(traits.pitches))
        opened = keys + self.opening(torch.from_numpy(traits.opening))
        modes = torch.tanh(_major_lead(opened) / 3), torch.tanh(_major_lead(keys) / 6)
        return torch.column_stack([description(traits), *modes])


def _major_lead(keys: Tensor) -> Tensor:
    """The log-odds of a major key against a minor one."""
    major, minor = keys.view(-1, 2, 12).logsumexp(2).unbind(1)
    return major - minor
