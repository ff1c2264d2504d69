"""A second opinion on the lines that the judge liked best.

The search finds the judge's mistakes as well as good lines. The critic is another kind of model,
which reads a line in both directions and has no hand in writing it, so it makes other mistakes.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from jamline.models.encoder import Encoder, lay_out, load_tokenizer
from jamline.models.linear import with_adapter
from jamline.models.lyricist.judge import TOP_SCORE

LAYERS = 20  # of RoBERTa's 24: the last ones mostly serve its filling of blanks
_VERDICT_WEIGHTS = (0.1, 0.2, 0.3, 0.4, 0.0)


class Head(nn.Module):
    """From a line's mean state, the logits that it reaches each score from 1 up."""

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.verdicts = nn.Linear(width, TOP_SCORE)

    @classmethod
    def of(cls, saved: Mapping[str, Tensor]) -> Self:
        head = cls(len(saved["head.centre"]))
        head.load_state_dict({name: saved[f"head.{name}"] for name in head.state_dict()})
        return head

    def forward(self, states: Tensor) -> Tensor:
        logits: Tensor = self.verdicts((states - self.centre) / self.spread)
        return logits


class Critic:
    def __init__(self, base: Path, adapter: Path, device: torch.device) -> None:
        saved = load_file(adapter)
        self._encoder = Encoder(base, with_adapter(saved, device), saved, LAYERS).to(device)
        self._head = Head.of(saved).to(device)
        self._tokenizer = load_tokenizer(base)

    @torch.inference_mode()
    def qualities(self, texts: Sequence[str]) -> list[float]:
        """From 0 to 1."""
        if not texts:
            return []
        encoded = [each.ids for each in self._tokenizer.encode_batch(texts)]
        tokens = sum(map(len, encoded))
        # One row, in few lengths: oneDNN builds a kernel for each number of rows that it meets.
        logits = self._head(self._encoder(lay_out(encoded, tokens + -tokens % 16)))
        qualities: list[float] = (logits.sigmoid() @ logits.new_tensor(_VERDICT_WEIGHTS)).tolist()
        return qualities
