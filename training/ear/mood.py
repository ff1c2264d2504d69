"""Fits the mood head: Gaussian-process regression on listeners' ratings and on rendered pieces."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jamline.models.ear.encoder import TIMBRE
from jamline.models.ear.heads import Heads, MoodHead
from jamline.models.ear.traits import TEXTURE
from jamline.training.ear.examples import Examples
from jamline.training.ear.takes import Label
from jamline.training.render.composer import Style

_BLOCKS = (TIMBRE, TEXTURE, 2)
_TEXTURE_AROUSAL = {Style.TUNE: -0.6, Style.SOLO: -0.4, Style.BAND: 0.4, Style.METAL: 1.3}


@dataclass(frozen=True, slots=True)
class MoodRecipe:
    """Chosen on the inner folds of the first outer fold."""

    shares: tuple[float, ...] = (0.2, 0.14, 0.02)  # of the kernel: timbre, texture, mode
    rated_noise: float = 0.6
    rendered_noise: float = 0.3
    piece_noise: float = 0.3  # shared by a rendered piece's versions, so their order counts most
    spread: tuple[float, float] = (0.75, 0.9)  # of each scale over the rated clips, before tanh


def _intended(label: Label) -> tuple[float, float]:
    """The mood that a rendered piece was composed for, in the ratings' standard deviations."""
    assert label.bpm is not None and label.key is not None
    pace = math.log2(label.bpm / 105)
    valence = (0.9 if label.key < 12 else -0.9) + 0.3 * pace
    return valence - 0.7 * (label.style == Style.METAL), 1.2 * pace + _TEXTURE_AROUSAL[
        Style(label.style)
    ]


def _standard(rows: Tensor) -> Tensor:
    return (rows - rows.mean(0)) / rows.std(0)


def _projection(cues: Tensor, rated: Tensor, answers: Tensor, recipe: MoodRecipe) -> Tensor:
    """Weighs each cue by how it goes with the ratings, then keeps the principal directions."""
    relevance = (cues[rated].T @ answers / len(answers)).square().sum(1) + 0.01
    blocks = zip(relevance.split(_BLOCKS), recipe.shares, strict=True)
    scales = torch.cat([share * block / block.sum() for block, share in blocks]).sqrt()
    _, _, directions = torch.pca_lowrank(cues * scales, MoodHead.SIZE)
    projection: Tensor = scales[:, None] * directions
    return projection


@torch.no_grad()
def fit_mood(heads: Heads, examples: Examples, recipe: MoodRecipe = MoodRecipe()) -> None:
    used = examples.only(examples.within("rated", "contrasts", "pieces"))
    rated = torch.from_numpy(used.within("rated"))
    tracks = [used.tracks[piece] for piece in used.column("piece")[rated.numpy()]]
    ratings = _standard(torch.tensor([(track.valence, track.arousal) for track in tracks]))
    emotions = _standard(torch.tensor([list(track.emotions.values()) for track in tracks]))

    head, raw = heads.mood, heads.mood_cues(used.traits)
    head.standardise.fit(raw[rated])
    cues = head.standardise(raw)
    head.projection = _projection(cues, rated, torch.hstack([ratings, 0.7 * emotions]), recipe)
    head.supports = cues @ head.projection

    targets = torch.zeros(len(cues), 2)
    targets[rated] = ratings
    targets[~rated] = torch.tensor([_intended(label) for label in used.only(~rated.numpy()).labels])
    own = torch.full((len(cues),), recipe.rendered_noise)
    own[rated] = recipe.rated_noise * torch.tensor([0.7 + 5.6 / track.raters for track in tracks])
    tunes = ["-".join(piece.split("-")[:2]) for piece in used.column("piece")]
    tune = torch.from_numpy(np.unique(tunes, return_inverse=True)[1])
    noise = own.diag() + recipe.piece_noise * ((tune[:, None] == tune) & ~rated)

    likeness = head.likeness(head.supports)
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(likeness + noise))
    pulls = inverse @ targets
    unheard = _left_out(targets, pulls, inverse, used.column("group"))[rated]
    gain = torch.tensor(recipe.spread) / unheard.std(0)
    head.pulls, head.centre = pulls * gain, unheard.median(0).values * gain


def _left_out(targets: Tensor, pulls: Tensor, inverse: Tensor, groups: NDArray[np.str_]) -> Tensor:
    """Each clip's prediction without its artist. New music huddles as these do, not as the fit."""
    predictions = targets.clone()
    for group in set(groups):
        rows = torch.from_numpy(np.flatnonzero(groups == group))
        predictions[rows] -= torch.linalg.solve(inverse[rows][:, rows], pulls[rows])
    return predictions
