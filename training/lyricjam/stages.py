"""Trains the spectrogram VAE, the two text CVAEs and the GAN, in that order."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Adam

from jamline.models.lyricjam.gaussian import Gaussian
from jamline.models.lyricjam.networks import Networks, Sizes
from jamline.models.lyricjam.vocabulary import Vocabulary
from jamline.models.steering import Engine
from jamline.training.lyricjam import losses
from jamline.training.lyricjam.journal import Journal, descend, mixed_precision
from jamline.training.lyricjam.pairs import Pairs

_BATCH = 32
_MOST_WORDS = 6000
Losses = Iterator[dict[str, Tensor]]


@dataclass(frozen=True, slots=True)
class Recipe:
    sound_epochs: int = 100
    text_epochs: int = 500
    gan_epochs: int = 6
    sound_rate: float = 1e-4
    text_rate: float = 3e-3
    text_batch: int = 32
    kl_weight: float = 0.8  # where the annealing ends
    word_dropout: float = 0.2
    sizes: Sizes = field(default_factory=Sizes)


class Trainer:
    def __init__(self, pairs: Pairs, recipe: Recipe, device: torch.device) -> None:
        torch.manual_seed(0)
        self._pairs, self._recipe, self._device = pairs, recipe, device
        vocabulary = Vocabulary.of(pairs.lines, _MOST_WORDS)
        self.networks = Networks(vocabulary, recipe.sizes).to(device)
        self._lines = [vocabulary.encode(line) for line in pairs.lines]

    def train(self, folder: Path, say: Callable[[str], None], save_seconds: float = 30) -> None:
        identity = f"{self._pairs.digest()} {self._recipe}"
        journal = Journal(folder, self.networks, identity, say, save_seconds)
        self.train_sound(journal)
        clips = self.encode_clips()
        for engine in (Engine.CVAE, Engine.CVAE_SPEC):
            self.train_text(journal, engine, clips)
        self.train_gan(journal, clips)
        self.networks.save(folder)
        journal.finish()

    def train_sound(self, journal: Journal) -> None:
        vae, pictures = self.networks.sound, self._pairs.spectrograms
        optimiser = Adam(vae.parameters(), self._recipe.sound_rate, fused=True)

        def epoch(_number: int, _rng: random.Random) -> Losses:
            for rows in torch.randperm(len(pictures)).split(_BATCH):
                error, kl = losses.spectrogram_losses(vae, pictures[rows].to(self._device).float())
                descend(optimiser, error + kl)
                yield {"squared error": error, "KL": kl}

        journal.run("spectrogram", self._recipe.sound_epochs, [optimiser], epoch)

    @torch.no_grad()
    def encode_clips(self) -> Gaussian:
        batches = self._pairs.spectrograms.split(_BATCH)
        parts = [self.networks.sound.encode(batch.to(self._device).float()) for batch in batches]
        return Gaussian(*map(torch.cat, zip(*parts, strict=True)))

    def _batches(self, size: int, rng: random.Random) -> list[tuple[Tensor, Tensor]]:
        """Lines of one length, so that none needs padding, and their clips' numbers."""
        by_length = defaultdict(list)
        pairs = list(zip(self._lines, self._pairs.draw(rng), strict=True))
        for pair in rng.sample(pairs, len(pairs)):
            by_length[len(pair[0])].append(pair)
        batches: list[tuple[Tensor, Tensor]] = []
        for group in by_length.values():
            lines, clips = (
                torch.tensor(part, device=self._device) for part in zip(*group, strict=True)
            )
            parts = -(-len(group) // size)
            batches += zip(lines.tensor_split(parts), clips.tensor_split(parts), strict=True)
        return rng.sample(batches, len(batches))

    def train_text(self, journal: Journal, engine: Engine, clips: Gaussian) -> None:
        cvae, recipe = self.networks.text_model(engine), self._recipe
        optimiser = Adam(cvae.parameters(), betas=(0.9, 0.98), fused=True)

        def epoch(number: int, rng: random.Random) -> Losses:
            batches = self._batches(recipe.text_batch, rng)
            for step, (lines, rows) in enumerate(batches):
                progress = (number + step / len(batches)) / recipe.text_epochs
                optimiser.param_groups[0]["lr"] = recipe.text_rate * min(1, 2 * (1 - progress))
                sounds = clips.rows(rows)
                prior = self.networks.prior(engine, sounds)
                with mixed_precision(self._device):
                    surprise, kl = losses.text_losses(
                        cvae, lines, sounds, prior, recipe.word_dropout
                    )
                loss = surprise + losses.kl_weight(progress, recipe.kl_weight) * kl
                # A few lines of a rare length must not pull as hard as a full batch.
                descend(optimiser, loss * len(lines) / recipe.text_batch, longest=20)
                yield {"cross-entropy": surprise, "KL": kl}

        journal.run(engine.value, recipe.text_epochs, [optimiser], epoch)

    def train_gan(self, journal: Journal, clips: Gaussian) -> None:
        generator, critic = self.networks.generator, self.networks.discriminator
        optimisers = [Adam(part.parameters(), 1e-3, fused=True) for part in (generator, critic)]

        def epoch(_number: int, rng: random.Random) -> Losses:
            codes = []
            for lines, rows in self._batches(256, rng):
                with torch.no_grad(), mixed_precision(self._device):
                    sounds = clips.rows(rows).sample()
                    codes.append((self.networks.text.encode(lines, sounds).sample(), sounds))
            all_texts, all_sounds = map(torch.cat, zip(*codes, strict=True))
            for rows in torch.randperm(len(all_texts)).split(_BATCH):
                texts, sounds = all_texts[rows], all_sounds[rows]
                predicted = generator(sounds)
                telling = losses.discriminator_loss(critic, texts, predicted, sounds)
                descend(optimisers[1], telling)
                fooling = losses.generator_loss(critic, texts, predicted, sounds)
                descend(optimisers[0], fooling)
                yield {"generator": fooling, "discriminator": telling}

        journal.run(Engine.GAN_CVAE.value, self._recipe.gan_epochs, optimisers, epoch)
