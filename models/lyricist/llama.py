"""A lean Llama decoder, shared by training and sampling.

Query, key and value are one matrix, as are gate and up, and the caller chooses how each matrix is
multiplied: that is where a CPU's time goes.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.linear import MakeLinear
from jamline.models.weight_file import WeightFile

_FUSED = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "gate_up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
}


@dataclass(frozen=True, slots=True)
class Shape:
    layers: int
    width: int
    heads: int
    kv_heads: int
    rope_theta: float
    epsilon: float

    @property
    def head_width(self) -> int:
        return self.width // self.heads


class Block(nn.Module):
    attention_gain: Tensor
    mlp_gain: Tensor

    def __init__(self, shape: Shape, index: int, file: WeightFile, make: MakeLinear) -> None:
        super().__init__()
        self.shape = shape
        prefix = f"model.layers.{index}."
        self.qkv, self.out, self.gate_up, self.down = (
            make(f"{index}.{name}", file.lend(f"{prefix}{part}.weight" for part in parts))
            for name, parts in _FUSED.items()
        )
        self.register_buffer("attention_gain", file.read(f"{prefix}input_layernorm.weight"))
        self.register_buffer("mlp_gain", file.read(f"{prefix}post_attention_layernorm.weight"))

    def forward(
        self, x: Tensor, cos: Tensor, sin: Tensor, mask: Tensor, cache: Tensor | None
    ) -> Tensor:
        shape = self.shape
        rows, length, width = x.shape
        normed = F.rms_norm(x, (width,), self.attention_gain, shape.epsilon)
        qkv = self.qkv(normed).view(rows, length, -1, shape.head_width).transpose(1, 2)
        qk, values = qkv.split([shape.heads + shape.kv_heads, shape.kv_heads], 1)
        qk = torch.addcmul(qk * cos, qk.roll(shape.head_width // 2, -1), sin)
        queries, keys = qk.split([shape.heads, shape.kv_heads], 1)
        # Heads that share a key are attended as extra queries, so keys are never repeated.
        queries = queries.reshape(rows, shape.kv_heads, -1, shape.head_width)
        if cache is not None:
            cache[0, :, :, -length:], cache[1, :, :, -length:] = keys, values
            keys, values = cache
        if keys.requires_grad:  # the fused kernel's backward pass is slow on a CPU
            attended = (queries @ keys.mT * shape.head_width**-0.5 + mask).softmax(-1) @ values
        else:
            attended = F.scaled_dot_product_attention(queries, keys, values, mask)
        attended = attended.reshape(rows, shape.heads, length, -1).transpose(1, 2)
        x = x + self.out(attended.reshape(rows, length, width))
        gate, up = self.gate_up(F.rms_norm(x, (width,), self.mlp_gain, shape.epsilon)).chunk(2, -1)
        mixed: Tensor = x + self.down(F.silu(gate) * up)
        return mixed


class Llama(nn.Module):
    embeddings: Tensor
    final_gain: Tensor
    frequencies: Tensor

    def __init__(self, folder: Path, make: MakeLinear) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text("utf-8"))
        self.shape = shape = Shape(
            config["num_hidden_layers"],
            config["hidden_size"],
            config["num_attention_heads"],
            config["num_key_value_heads"],
            config["rope_theta"],
            config["rms_norm_eps"],
        )
        file = WeightFile(folder)
        self.blocks = nn.ModuleList(Block(shape, i, file, make) for i in range(shape.layers))
        self.register_buffer("embeddings", file.read("model.embed_tokens.weight", torch.bfloat16))
        self.register_buffer("final_gain", file.read("model.norm.weight"))
        steps = torch.arange(0, shape.head_width, 2) / shape.head_width
        self.register_buffer("frequencies", shape.rope_theta**-steps)

    def forward(
        self, tokens: Tensor, positions: Tensor, visible: Tensor, cache: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The last states, which predict tokens, and the middle ones, which say most of sense.

        `tokens` and `positions` are [rows, length]. `visible` is [rows, length, seen]. `cache` is
        [layers, 2, rows, kv_heads, seen, head_width]; its last `length` places are filled in.
        """
        shape = self.shape
        angles = positions[:, None, :, None] * self.frequencies
        cos = angles.cos().repeat(1, 1, 1, 2)
        sin = torch.cat([-angles.sin(), angles.sin()], -1)
        mask = torch.where(visible, 0.0, -1e9)[:, None]
        mask = mask.repeat(1, 1, shape.heads // shape.kv_heads, 1)
        x = middle = self.embeddings[tokens].float()
        for index, block in enumerate(self.blocks):
            x = block(x, cos, sin, mask, None if cache is None else cache[index])
            if index == shape.layers * 5 // 8:
                middle = x
        last = F.rms_norm(x, (shape.width,), self.final_gain, shape.epsilon)
        return last, F.rms_norm(middle, (shape.width,), eps=shape.epsilon)
