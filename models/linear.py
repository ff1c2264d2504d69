"""Matrix products at the best speed that this machine offers."""

import os
from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# Makes a layer from its name, such as "3.qkv", and its weight, [outputs, inputs], which is lent.
MakeLinear = Callable[[str, Tensor], nn.Module]

# An adapter changes a matrix by ADAPTER_GAIN * b @ a.
ADAPTER_GAIN = 2.0


def _steps(x: Tensor, top: int) -> Tensor:
    return x.abs().amax(-1, keepdim=True).clamp_min_(1e-20).div_(top)


def quantize_rows(x: Tensor, top: int = 127) -> tuple[Tensor, Tensor]:
    """Each row as int8 levels from -top to top, and the size of its step."""
    steps = _steps(x, top)
    return (x / steps).round_().to(torch.int8), steps


class Int8Linear(nn.Module):
    """For x86: a quarter of the memory of fp32, and two to five times its speed."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        # Without VNNI, pairs of products are summed in 16 bits, which full-range weights overflow.
        top = 127 if _has_vnni() else 63
        levels, steps = torch.empty_like(weight, dtype=torch.int8), torch.empty(len(weight), 1)
        # In slices: large temporaries leave holes in the heap that double the process's memory.
        for rows in map(slice, range(0, len(weight), 64), range(64, len(weight) + 64, 64)):
            levels[rows], steps[rows] = quantize_rows(weight[rows], top)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._steps = steps[:, 0].contiguous()
        self._zeros = torch.zeros(len(weight), dtype=torch.int32)

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, -2)
        rows, inputs = flat.shape
        steps = _steps(flat, 127)
        # oneDNN builds a kernel for each number of rows that it meets, so it is shown few.
        levels = torch.empty(rows + -rows % 4, inputs, dtype=torch.uint8)
        # The cast rounds down, so the extra half rounds to the nearest. It is quicker by int32.
        levels[:rows] = (flat * steps.reciprocal()).add_(128.5).int()
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self._packed, self._steps, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return product[:rows].mul_(steps).view(*x.shape[:-1], -1)


class FloatLinear(nn.Module):
    weight: Tensor

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight.clone())

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight)


def _has_vnni() -> bool:
    capabilities = torch.cpu.get_capabilities()
    capped = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() in {"AVX2", "AVX512_CORE"}
    return not capped and bool(capabilities.get("avx512_vnni") or capabilities.get("avx_vnni"))


def fastest_linear(weight: Tensor, device: torch.device) -> nn.Module:
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx2"):
        return Int8Linear(weight)
    return FloatLinear(weight.to(device))


def with_adapter(adapter: Mapping[str, Tensor], device: torch.device) -> MakeLinear:
    """Merges the adapter's change into each matrix that it has one for."""

    def merged(name: str, weight: Tensor) -> nn.Module:
        if f"{name}.a" in adapter:
            change = adapter[f"{name}.b"].float(), adapter[f"{name}.a"].float()
            weight.addmm_(*change, alpha=ADAPTER_GAIN)
        return fastest_linear(weight, device)

    return merged
