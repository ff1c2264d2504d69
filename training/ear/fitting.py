"""Fits the ear's heads. Each takes seconds."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.ear.heads import SOUNDS, Heads, cues, description
from jamline.models.ear.rhythm import TEMPOS
from jamline.models.hearing import Sound
from jamline.training.ear.examples import Examples
from jamline.training.ear.mood import fit_mood


def fit(examples: Examples) -> Heads:
    torch.manual_seed(0)
    heads = Heads()
    for fit_head in (fit_sound, fit_presence, fit_tempo, fit_key, fit_mood):
        fit_head(heads, examples)
    return heads.eval()


def _descend(
    module: nn.Module,
    loss: Callable[[Tensor], Tensor],
    weights: Tensor,
    *,
    steps: int,
    batch: int,
    rate: float,
    decay: float,
) -> None:
    """Minimises `loss` on batches of row numbers, drawn in proportion to `weights`."""
    optimiser = torch.optim.AdamW(module.parameters(), rate, weight_decay=decay, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / steps)
        optimiser.zero_grad()
        loss(torch.multinomial(weights, batch, replacement=True)).backward()
        optimiser.step()


def fit_sound(heads: Heads, examples: Examples) -> None:
    described = description(examples.traits)
    truth = torch.tensor([SOUNDS.index(label.sound) for label in examples.labels])
    _, where, sizes = np.unique(examples.sets, return_inverse=True, return_counts=True)
    weights = torch.tensor(sizes[where] ** -0.5) * (1 + (truth == SOUNDS.index(Sound.SPEECH)))
    heads.sound.standardise.fit(described)

    def loss(rows: Tensor) -> Tensor:
        return F.cross_entropy(heads.sound(described[rows]), truth[rows], label_smoothing=0.05)

    _descend(heads.sound, loss, weights, steps=400, batch=64, rate=5e-4, decay=1)


def fit_presence(heads: Heads, examples: Examples) -> None:
    """Rated tracks carry no tempo or key, but nearly all their pop and rock has both."""
    music = examples.only(examples.column("sound") == Sound.MUSIC)
    style = music.column("style")
    rendered = music.within("contrasts", "pieces", "oddities", "bare")
    songs = np.isin(style, ["pop", "rock", "mix", "guitar"])
    known = np.column_stack([rendered | songs, rendered | songs | (style == "classical")])
    absent = rendered[:, None] & np.isnan([music.column("bpm"), music.column("key")]).T
    texture, truth = torch.from_numpy(music.traits.texture), torch.tensor(~absent).float()
    counted = torch.tensor(known).float()
    heads.presence.standardise.fit(texture)

    def loss(rows: Tensor) -> Tensor:
        logits = heads.presence(texture[rows])
        return F.binary_cross_entropy_with_logits(logits, truth[rows], counted[rows])

    weights = torch.tensor(known.any(1) * (1.0 + 2 * absent.any(1)))
    _descend(heads.presence, loss, weights, steps=500, batch=128, rate=5e-3, decay=0.5)


def fit_tempo(heads: Heads, examples: Examples) -> None:
    timed = examples.only(~np.isnan(examples.column("bpm")))
    clues = cues(timed.traits)
    misses = torch.tensor(np.log(TEMPOS / timed.column("bpm")[:, None]), dtype=torch.float32)
    truth = (-0.5 * (misses / 0.008) ** 2).softmax(1)

    def loss(rows: Tensor) -> Tensor:
        return F.cross_entropy(heads.tempo(clues[rows]), truth[rows])

    _descend(heads.tempo, loss, torch.ones(len(truth)), steps=600, batch=32, rate=2e-2, decay=0.05)


def fit_key(heads: Heads, examples: Examples) -> None:
    keyed = examples.only(~np.isnan(examples.column("key")))
    truth = torch.tensor(keyed.column("key")).long()
    pitches, opening = (
        torch.from_numpy(keyed.traits.pitches),
        torch.from_numpy(keyed.traits.opening),
    )
    first = np.zeros(len(truth))
    first[np.unique(keyed.column("piece"), return_index=True)[1]] = 1

    def loss(rows: Tensor) -> Tensor:
        return F.cross_entropy(heads.key(pitches[rows]), truth[rows])

    _descend(heads.key, loss, torch.ones(len(truth)), steps=300, batch=128, rate=0.1, decay=0.05)
    scores = heads.key(pitches).detach()

    def opening_loss(rows: Tensor) -> Tensor:
        return F.cross_entropy(scores[rows] + heads.opening(opening[rows]), truth[rows])

    # Later clips are drawn too, since a jam may be joined in the middle of a piece.
    weights = torch.tensor(first + 0.5)
    _descend(heads.opening, opening_loss, weights, steps=200, batch=128, rate=0.03, decay=0.5)
