"""A lean encoder of BERT's kind, without the seconds that importing transformers takes."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.linear import MakeLinear, read_weight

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


def _norm(read: Callable[[str], Tensor], name: str, epsilon: float) -> nn.Module:
    state = {part: read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")}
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
        read: Callable[[str], Tensor],
        make: MakeLinear,
        saved: Mapping[str, Tensor],
    ) -> None:
        super().__init__()
        self.heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        prefix = f"encoder.layer.{index}."

        def joined(parts: Sequence[str], kind: str) -> Tensor:
            return torch.cat([read(f"{prefix}{part}.{kind}") for part in parts])

        self.qkv, self.out, self.up, self.down = (
            Dense(f"{index}.{name}", joined(parts, "weight"), joined(parts, "bias"), make, saved)
            for name, parts in _FUSED.items()
        )
        self.attention_norm = _norm(read, f"{prefix}attention.output", epsilon)
        self.norm = _norm(read, f"{prefix}output", epsilon)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        queries, keys, values = (
            self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        scores = queries @ keys.mT * queries.shape[-1] ** -0.5 + mask
        x = self.attention_norm(
            x + self.out((scores.softmax(-1) @ values).transpose(1, 2).flatten(2))
        )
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

        def read(name: str, rows: Tensor | None = None) -> Tensor:
            return read_weight(folder, "roberta." * is_roberta + name, rows=rows)

        # Looked up in the file each time: a clip needs a hundred rows of a table of 200 MB.
        self._words = partial(read, "embeddings.word_embeddings.weight")
        first = config["pad_token_id"] + 1 if is_roberta else 0
        places = read("embeddings.position_embeddings.weight")[first:]
        self.register_buffer("places", places + read("embeddings.token_type_embeddings.weight")[0])
        self.norm = _norm(read, "embeddings", config["layer_norm_eps"])
        self.layers = nn.ModuleList(
            Layer(index, config, read, make, saved)
            for index in range(config["num_hidden_layers"])[:layers]
        )

    def forward(self, rows: Rows) -> Tensor:
        """Each text's mean state."""
        words, positions, owners = (
            field.to(self.places.device) for field in (self._words(rows.tokens), *rows[1:])
        )
        together = owners[:, :, None] == owners[:, None, :]
        mask = torch.where(together, 0.0, -1e9)[:, None]
        x: Tensor = self.norm(words + self.places[positions])
        for layer in self.layers:
            x = layer(x, mask)
        return (together / together.sum(-1, keepdim=True) @ x)[positions == 0].float()
