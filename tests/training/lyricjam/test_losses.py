import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence

from jamline.models.lyricjam.gaussian import Gaussian
from jamline.models.lyricjam.spectrogram import SpectrogramVae
from jamline.models.lyricjam.text import TextCvae
from jamline.models.lyricjam.vocabulary import EDGE, UNKNOWN
from jamline.training.lyricjam import losses


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def normal(gaussian):
    return Normal(gaussian.mean, (gaussian.log_variance / 2).exp())


def test_kl_agrees_with_torch():
    posterior, prior = (Gaussian(torch.randn(50, 8), 2 * torch.randn(50, 8)) for _ in range(2))
    for other in (prior, posterior.standard(), posterior):
        expected = kl_divergence(normal(posterior), normal(other))
        torch.testing.assert_close(posterior.kl(other), expected, rtol=1e-4, atol=1e-4)


def test_samples_have_the_mean_and_the_deviation_times_the_temperature():
    gaussian = Gaussian(torch.full((20_000,), 3.0), torch.full((20_000,), math.log(4)))
    assert gaussian.sample().mean() == pytest.approx(3, abs=0.05)
    assert gaussian.sample().std() == pytest.approx(2, abs=0.05)
    assert gaussian.sample(temperature=0.5).std() == pytest.approx(1, abs=0.05)


def test_the_kl_weight_rises_from_nothing_and_then_holds():
    weights = [losses.kl_weight(progress, 0.8) for progress in (0, 0.25, 0.5, 0.75, 1)]
    assert weights == pytest.approx([0, 0.4, 0.8, 0.8, 0.8])


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_word_dropout_hides_its_share_and_changes_nothing_else(share):
    lines = torch.randint(2, 50, (500, 10))
    dropped = losses.drop_words(lines, share)
    hidden = dropped == UNKNOWN
    assert hidden.float().mean() == pytest.approx(share, abs=0.02)
    assert torch.equal(dropped[~hidden], lines[~hidden])


def test_dropout_touches_only_the_decoders_input(monkeypatch):
    cvae, seen = TextCvae(10, 4, 6, 3), {}
    lines, clips = torch.tensor([[4, 5, 6]]), Gaussian(torch.zeros(1, 3), torch.zeros(1, 3))
    posterior = Gaussian(torch.ones(1, 3), torch.zeros(1, 3))
    logits = torch.randn(1, 4, 10)
    monkeypatch.setattr(cvae, "encode", lambda words, _: seen.update(read=words) or posterior)
    monkeypatch.setattr(cvae, "predict", lambda words, *_: seen.update(before=words) or logits)

    surprise, kl = losses.text_losses(cvae, lines, clips, clips, word_dropout=1)

    assert seen["read"].tolist() == [[4, 5, 6]]
    assert seen["before"].tolist() == [[EDGE, UNKNOWN, UNKNOWN, UNKNOWN]]
    assert surprise == pytest.approx(-logits[0].log_softmax(1)[range(4), [4, 5, 6, EDGE]].sum())
    assert kl == pytest.approx(1.5)


def test_the_gans_losses():
    critic = torch.nn.Linear(2, 1, bias=False)
    critic.weight.data = torch.tensor([[1.0, 0.5]])
    true, sounds = torch.tensor([[1.0]]), torch.tensor([[2.0]])
    predicted = torch.tensor([[-2.0]], requires_grad=True)

    def surprise(logit):
        return math.log1p(math.exp(-logit))

    telling = losses.discriminator_loss(critic, true, predicted, sounds)
    fooling = losses.generator_loss(critic, true, predicted, sounds)

    assert telling.item() == pytest.approx(surprise(2) + surprise(1))
    assert fooling.item() == pytest.approx(surprise(-1) + 9)
    telling.backward()
    assert predicted.grad is None


def test_the_spectrogram_vae_samples_its_code_and_draws_within_range():
    vae, pictures = SpectrogramVae(8), torch.rand(2, 80, 256)
    drawn = vae.decode(vae.encode(pictures).sample())
    assert drawn.shape == pictures.shape
    assert drawn.min() >= 0 and drawn.max() <= 1
    first, second = (losses.spectrogram_losses(vae, pictures) for _ in range(2))
    assert first[0] != second[0] and first[1] == second[1]
