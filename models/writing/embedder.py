"""What a text means, as a unit vector."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import BertModel

from jamline.models.hub import EMBEDDER_BASE, base_model
from jamline.models.shelf import Shelf

Vectors = NDArray[np.float32]

_BATCH = 256
_REMEMBERED = 2048  # recent and voted lines come back with every clip


class Embedder:
    def __init__(self, shelf: Shelf) -> None:
        folder = base_model(EMBEDDER_BASE, shelf.options.models_dir)
        self._model = BertModel.from_pretrained(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(64)
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        new = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for first in range(0, len(new), _BATCH):
            batch = new[first : first + _BATCH]
            self._known.update(zip(batch, self._embed(batch), strict=True))
        vectors = np.array([self._known[text] for text in texts], np.float32)
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        return vectors.reshape(len(texts), self._model.config.hidden_size)

    @torch.inference_mode()
    def _embed(self, texts: list[str]) -> Vectors:
        encodings = self._tokenizer.encode_batch(texts)
        tokens = torch.tensor([encoding.ids for encoding in encodings])
        mask = torch.tensor([encoding.attention_mask for encoding in encodings])
        states = self._model(tokens, attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize((states * mask[..., None]).sum(1)).numpy()
