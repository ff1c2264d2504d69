"""What a text means, as a unit vector: MiniLM, without the seconds that transformers takes."""

import json
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from jamline.models.hub import EMBEDDER_BASE, base_model
from jamline.models.shelf import Shelf

Vectors = NDArray[np.float32]

_BATCH = 256
_LONGEST = 64  # tokens
_REMEMBERED = 2048  # recent and voted lines come back with every clip


class Embedder:
    def __init__(self, shelf: Shelf) -> None:
        folder = base_model(EMBEDDER_BASE, shelf.options.models_dir)
        self._config = json.loads((folder / "config.json").read_text("utf-8"))
        self._weights = load_file(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        new = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for first in range(0, len(new), _BATCH):
            batch = new[first : first + _BATCH]
            self._known.update(zip(batch, self._embed(batch), strict=True))
        vectors = np.array([self._known[text] for text in texts], np.float32)
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        return vectors.reshape(len(texts), self._config["hidden_size"])

    @torch.inference_mode()
    def _embed(self, texts: list[str]) -> Vectors:
        encodings = self._tokenizer.encode_batch(texts)
        tokens = torch.tensor([encoding.ids for encoding in encodings])
        real = torch.tensor([encoding.attention_mask for encoding in encodings]).bool()
        words, places, kinds = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        x = self._norm("embeddings", words[tokens] + places[: tokens.shape[1]] + kinds[0])
        for index in range(self._config["num_hidden_layers"]):
            x = self._layer(f"encoder.layer.{index}", x, real[:, None, None])
        return F.normalize((x * real[..., None]).sum(1)).numpy()

    def _layer(self, name: str, x: Tensor, visible: Tensor) -> Tensor:
        queries, keys, values = (
            self._linear(f"{name}.attention.self.{part}", x)
            .unflatten(-1, (self._config["num_attention_heads"], -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = F.scaled_dot_product_attention(queries, keys, values, visible)
        x = self._output(f"{name}.attention.output", attended.transpose(1, 2).flatten(2), x)
        return self._output(
            f"{name}.output", F.gelu(self._linear(f"{name}.intermediate.dense", x)), x
        )

    def _output(self, name: str, change: Tensor, x: Tensor) -> Tensor:
        return self._norm(name, x + self._linear(f"{name}.dense", change))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return F.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, x: Tensor) -> Tensor:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return F.layer_norm(x, gain.shape, gain, bias, self._config["layer_norm_eps"])
