"""Matrix products at the best speed that this machine offers."""

import torch
from torch import Tensor

# An adapter changes a matrix by ADAPTER_GAIN * b @ a.
ADAPTER_GAIN = 2.0


def quantize_rows(x: Tensor, top: int = 127) -> tuple[Tensor, Tensor]:
    """Each row as int8 levels from -top to top, and the size of its step."""
    steps = x.abs().amax(-1, keepdim=True).clamp_min_(1e-20).div_(top)
    return (x / steps).round_().to(torch.int8), steps
