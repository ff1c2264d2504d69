"""A lean encoder of BERT's kind, without the seconds that importing transformers takes."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.linear import MakeLinear
from jamline.models.weight_file import WeightFile

LONGEST = 64  # tokens of a text

_PADDING = -1
_FUSED = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
}


class Rows(NamedTuple):
    """Texts laid end to end, so that little is padding. Every field is [rows, length]."""

    tokens: Tensor
    positions: Tensor
    owners: Tensor  # which text a token belongs to


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(LONGEST)
    return tokenizer


def lay_out(encoded: Sequence[Sequence[int]], length: int) -> Rows:
    """Keeps the texts' order. None may be longer than a row."""
    rows: list[list[tuple[int, int, int]]] = [[]]
    for owner, tokens in enumerate(encoded):
        cells = [(token, position, owner) for position, token in enumerate(tokens)]
        if len(rows[-1]) + len(cells) > length:
            rows.append([])
        rows[-1] += cells
    padded = [row + [(0, 1, _PADDING)] * (length - len(row)) for row in rows]
    return Rows(*torch.tensor(padded).permute(2, 0, 1).contiguous())


def _norm(file: WeightFile, name: str, epsilon: float) -> nn.Module:
    state = {part: file.read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")}
    norm = nn.LayerNorm(len(state["bias"]), epsilon).requires_grad_(False)
    norm.load_state_dict(state)
    return norm


class Dense(nn.Module):
    """Multiplies only its input's distance from `centre`.

    A few of a large encoder's channels sit far from zero, and would use up the range of int8.
    """

    bias: Tensor
    centre: Tensor

    def __init__(
        self, name: str, weight: Tensor, bias: Tensor, make: MakeLinear, saved: Mapping[str, Tensor]
    ) -> None:
        super().__init__()
        self.name = name
        centre = saved.get(f"{name}.centre", torch.zeros(weight.shape[1])).float()
        self.register_buffer("centre", centre)
        self.register_buffer("bias", bias + weight @ centre)
        self.product = make(name, weight)

    def forward(self, x: Tensor) -> Tensor:
        product: Tensor = self.product(x - self.centre)
        return product + self.bias


class Layer(nn.Module):
    def __init__(
        self,
        index: int,
        config: Mapping[str, Any],
        file: WeightFile,
        make: MakeLinear,
        saved: Mapping[str, Tensor],
    ) -> None:
        super().__init__()
        self.heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        prefix = f"encoder.layer.{index}."

        def dense(name: str, parts: Sequence[str]) -> Dense:
            weight = file.lend(f"{prefix}{part}.weight" for part in parts)
            bias = torch.cat([file.read(f"{prefix}{part}.bias") for part in parts])
            return Dense(f"{index}.{name}", weight, bias, make, saved)

        self.qkv, self.out, self.up, self.down = (dense(*each) for each in _FUSED.items())
        self.attention_norm = _norm(file, f"{prefix}attention.output", epsilon)
        self.norm = _norm(file, f"{prefix}output", epsilon)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        qkv = self.qkv(x).unflatten(-1, (3, self.heads, -1))
        queries, keys, values = qkv.permute(2, 0, 3, 1, 4)
        scores = queries @ keys.mT * queries.shape[-1] ** -0.5 + mask
        attended = (scores.softmax(-1) @ values).transpose(1, 2).flatten(2)
        x = self.attention_norm(x + self.out(attended))
        mixed: Tensor = self.norm(x + self.down(F.gelu(self.up(x))))
        return mixed


class Encoder(nn.Module):
    places: Tensor

    def __init__(
        self, folder: Path, make: MakeLinear, saved: Mapping[str, Tensor], layers: int | None = None
    ) -> None:
        """Takes the model's first `layers` layers, or all. `saved` may hold matrices' centres."""
        super().__init__()
        config = json.loads((folder / "config.json").read_text("utf-8"))
        is_roberta = config["model_type"] == "roberta"
        self.width: int = config["hidden_size"]
        prefix = "roberta." if is_roberta else ""
        self._file = WeightFile(folder, prefix)
        file = WeightFile(folder, prefix)  # apart, so that what it lends is freed after loading
        first = config["pad_token_id"] + 1 if is_roberta else 0
        places = file.read("embeddings.position_embeddings.weight")[first:]
        kinds = file.read("embeddings.token_type_embeddings.weight")
        self.register_buffer("places", places + kinds[0])
        self.norm = _norm(file, "embeddings", config["layer_norm_eps"])
        self.layers = nn.ModuleList(
            Layer(index, config, file, make, saved)
            for index in range(config["num_hidden_layers"])[:layers]
        )

    def forward(self, rows: Rows) -> Tensor:
        """Each text's mean state."""
        # Looked up in the file each time: a clip needs a hundred rows of a table of 200 MB.
        words = self._file.mapped("embeddings.word_embeddings.weight")[rows.tokens]
        words, positions, owners = (each.to(self.places.device) for each in (words, *rows[1:]))
        together = owners[:, :, None] == owners[:, None, :]
        mask = torch.where(together, 0.0, -1e9)[:, None]
        x: Tensor = self.norm(words + self.places[positions])
        for layer in self.layers:
            x = layer(x, mask)
        return (together / together.sum(-1, keepdim=True) @ x)[positions == 0].float()
