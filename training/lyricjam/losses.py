"""The paper's objectives. Each is a mean over the batch."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.lyricjam.gaussian import Gaussian
from jamline.models.lyricjam.spectrogram import SpectrogramVae
from jamline.models.lyricjam.text import TextCvae
from jamline.models.lyricjam.vocabulary import EDGE, UNKNOWN

GAN_MSE_WEIGHT = 1.0


def spectrogram_losses(vae: SpectrogramVae, pictures: Tensor) -> tuple[Tensor, Tensor]:
    """The squared error and the KL to N(0, 1), each summed over a clip."""
    posterior = vae.encode(pictures)
    error = (vae.decode(posterior.sample()) - pictures).square().sum((1, 2))
    return error.mean(), posterior.kl(posterior.standard()).sum(1).mean()


def kl_weight(progress: float, top: float) -> float:
    """Rises evenly from 0 to `top` over the first half of training, and stays there."""
    return top * min(1.0, 2 * progress)


def drop_words(lines: Tensor, share: float) -> Tensor:
    """Hides words from the decoder, so that it must lean on the codes."""
    return lines.masked_fill(torch.rand(lines.shape, device=lines.device) < share, UNKNOWN)


def text_losses(
    cvae: TextCvae, lines: Tensor, clips: Gaussian, prior: Gaussian, word_dropout: float
) -> tuple[Tensor, Tensor]:
    """The cross-entropy and the KL to `prior`, each summed over a line."""
    sounds = clips.sample()
    posterior = cvae.encode(lines, sounds)
    before = F.pad(drop_words(lines, word_dropout), (1, 0), value=EDGE)
    logits = cvae.predict(before, posterior.sample(), sounds)
    targets = F.pad(lines, (0, 1), value=EDGE)
    surprise = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
    return surprise / len(lines), posterior.kl(prior).sum(1).mean()


def _mistake(discriminator: nn.Module, texts: Tensor, sounds: Tensor, real: bool) -> Tensor:
    logits = discriminator(torch.cat([texts, sounds], -1))
    return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, real))


def discriminator_loss(
    discriminator: nn.Module, true: Tensor, predicted: Tensor, sounds: Tensor
) -> Tensor:
    on_true = _mistake(discriminator, true, sounds, real=True)
    return on_true + _mistake(discriminator, predicted.detach(), sounds, real=False)


def generator_loss(
    discriminator: nn.Module, true: Tensor, predicted: Tensor, sounds: Tensor
) -> Tensor:
    fooling = _mistake(discriminator, predicted, sounds, real=True)
    return fooling + GAN_MSE_WEIGHT * F.mse_loss(predicted, true)
