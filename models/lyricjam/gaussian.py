"""Diagonal Gaussians: what both autoencoders map their input to."""

from typing import NamedTuple, Self

import torch
from torch import Tensor


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor

    @classmethod
    def split(cls, joined: Tensor) -> Self:
        return cls(*joined.float().chunk(2, -1))

    def standard(self) -> Self:
        """N(0, 1) of the same shape."""
        return type(self)(torch.zeros_like(self.mean), torch.zeros_like(self.mean))

    def rows(self, index: Tensor) -> Self:
        return type(self)(self.mean[index], self.log_variance[index])

    def sample(self, generator: torch.Generator | None = None, temperature: float = 1) -> Tensor:
        noise = torch.randn(self.mean.shape, generator=generator, device=self.mean.device)
        return self.mean + temperature * noise * (self.log_variance / 2).exp()

    def kl(self, prior: "Gaussian") -> Tensor:
        """KL(self || prior) in nats, for each unit."""
        log_ratio = self.log_variance - prior.log_variance
        distance = (self.mean - prior.mean).square() / prior.log_variance.exp()
        return (log_ratio.exp() + distance - 1 - log_ratio) / 2
