"""Whisper's encoder, as a description of timbre. Its decoder, which transcribes, is never read."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional as F

from jamline.models.ear.spectra import Floats

_PREFIX = "model.encoder."
_HEAD_SIZE = 64
LAYERS = 4
TIMBRE = 2 * 384 * (LAYERS + 1)


class Encoder:
    """Runs on the clip's own length; transformers' version would pad it to 30 s."""

    def __init__(self, folder: Path) -> None:
        with safe_open(folder / "model.safetensors", "pt") as file:
            self._weights: dict[str, Tensor] = {
                name.removeprefix(_PREFIX): file.get_tensor(name).float()
                for name in file.keys()  # noqa: SIM118
                if name.startswith(_PREFIX)
            }

    @torch.inference_mode()
    def states(self, mel: Floats) -> list[Tensor]:
        """Positions by channels, before the first layer and after each."""
        x = (torch.from_numpy(mel).T[None] + 4) / 4
        x = F.gelu(F.conv1d(x, *self._pair("conv1"), padding=1))
        x = F.gelu(F.conv1d(x, *self._pair("conv2"), padding=1, stride=2))[0].T.contiguous()
        states = [x]
        x = x + self._weights["embed_positions.weight"][: len(x)]
        for layer in range(LAYERS):
            x = self._layer(x, f"layers.{layer}.")
            states.append(x)
        return states

    def timbre(self, mel: Floats) -> Floats:
        """Each state's mean and deviation over time."""
        parts = []
        for state in self.states(mel):
            mean = state.mean(0)
            parts += [mean, (state - mean).square().mean(0).sqrt()]
        return torch.cat(parts).numpy()

    def _pair(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")

    def _layer(self, x: Tensor, name: str) -> Tensor:
        normed = F.layer_norm(x, x.shape[1:], *self._pair(name + "self_attn_layer_norm"))
        query, key, value = (
            F.linear(normed, *self._pair(f"{name}self_attn.{part}_proj"))
            .view(1, len(x), -1, _HEAD_SIZE)
            .transpose(1, 2)
            for part in "qkv"
        )
        mixed = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(x.shape)
        x = x + F.linear(mixed, *self._pair(name + "self_attn.out_proj"))
        normed = F.layer_norm(x, x.shape[1:], *self._pair(name + "final_layer_norm"))
        inner = F.gelu(F.linear(normed, *self._pair(name + "fc1")))
        return x + F.linear(inner, *self._pair(name + "fc2"))
