"""A frozen int8 matrix with a trainable low-rank change."""

from typing import Any

import torch
from torch import Tensor, nn

from jamline.models.linear import ADAPTER_GAIN, quantize_rows

RANK = 16


class _Int8Product(torch.autograd.Function):
    """Both passes in int8, which a processor with VNNI multiplies twice as fast as bf16."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, scales: Tensor) -> Tensor:
        ctx.save_for_backward(weight, scales)
        ctx.dtype = x.dtype
        levels, steps = quantize_rows(x.float())
        return (torch._int_mm(levels, weight.T) * steps * scales).bfloat16()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, scales = ctx.saved_tensors
        levels, steps = quantize_rows(gradient * scales)
        return (torch._int_mm(levels, weight) * steps).to(ctx.dtype), None, None


class LoraLinear(nn.Module):
    levels: Tensor
    scales: Tensor

    def __init__(self, name: str, weight: Tensor) -> None:
        super().__init__()
        self.name = name
        levels, scales = quantize_rows(weight)
        self.register_buffer("levels", levels)
        self.register_buffer("scales", scales[:, 0])
        outputs, inputs = weight.shape
        self.a = nn.Parameter(torch.randn(RANK, inputs) * (3 * inputs) ** -0.5)
        self.b = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, -2)
        frozen: Tensor = _Int8Product.apply(flat, self.levels, self.scales)  # type: ignore[no-untyped-call]
        return (frozen + (flat @ self.a.T * ADAPTER_GAIN) @ self.b.T).view(*x.shape[:-1], -1)


def trained_parameters(model: nn.Module) -> dict[str, Tensor]:
    """By their names in an adapter's file."""
    return {
        f"{layer.name}.{name}": parameter
        for layer in model.modules()
        if isinstance(layer, LoraLinear)
        for name, parameter in layer.named_parameters()
        if parameter.requires_grad
    }
