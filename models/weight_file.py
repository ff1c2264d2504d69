"""Reads a base model's weights one at a time, so that the whole is never in memory."""

from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor


class WeightFile:
    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._path, self._prefix = folder / "model.safetensors", prefix
        self._scratch = torch.empty(0)

    def mapped(self, name: str) -> Tensor:
        """A view of the file. Its pages count as our memory until it is dropped."""
        with safe_open(self._path, "pt") as file:
            weight: Tensor = file.get_tensor(self._prefix + name)
        return weight

    def read(self, name: str, dtype: torch.dtype = torch.float32) -> Tensor:
        return self.mapped(name).to(dtype, copy=True)

    def lend(self, names: Iterable[str]) -> Tensor:
        """Those weights joined, good until the next call: fresh memory doubles loading's time."""
        parts = [self.mapped(name) for name in names]
        sizes = [len(part) for part in parts]
        joined = self._scratch.resize_(sum(sizes), *parts[0].shape[1:])
        for place, part in zip(joined.split(sizes), parts, strict=True):
            place.copy_(part)
        return joined
