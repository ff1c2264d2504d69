"""What a text means, as a unit vector from MiniLM."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from jamline.models.encoder import LONGEST, Encoder, lay_out, load_tokenizer
from jamline.models.hub import EMBEDDER_BASE, base_model
from jamline.models.linear import FloatLinear
from jamline.models.shelf import Shelf

Vectors = NDArray[np.float32]

_BATCH = 256
_REMEMBERED = 2048  # recent and voted lines come back with every clip


class Embedder:
    def __init__(self, shelf: Shelf) -> None:
        folder = base_model(EMBEDDER_BASE, shelf.options.models_dir)
        self._encoder = Encoder(folder, lambda _, weight: FloatLinear(weight), {})
        self._tokenizer = load_tokenizer(folder)
        self._known: dict[str, Vectors] = {}

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> Vectors:
        new = sorted(set(texts) - self._known.keys())
        for first in range(0, len(new), _BATCH):
            batch = new[first : first + _BATCH]
            encoded = [encoding.ids for encoding in self._tokenizer.encode_batch(batch)]
            rows = lay_out(encoded, min(LONGEST, sum(map(len, encoded))))
            self._known.update(zip(batch, F.normalize(self._encoder(rows)).numpy(), strict=True))
        vectors = np.array([self._known[text] for text in texts], np.float32)
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        return vectors.reshape(len(texts), self._encoder.width)
