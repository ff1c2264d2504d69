"""A base model with an adapter merged in, ready to write and to judge."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from jamline.models.linear import fastest_linear, with_adapter
from jamline.models.lyricist.judge import Judge
from jamline.models.lyricist.llama import Llama
from jamline.models.lyricist.prompts import LINE_END


class Network:
    def __init__(self, base: Path, adapter: Path, device: torch.device) -> None:
        saved = load_file(adapter)
        # Only tokens that lyrics use are scored: a quarter of the base model's.
        # Read first, so that a file that is no such adapter fails here, with a KeyError.
        self._vocabulary = saved["vocabulary"].long().to(device)
        self.device = device
        self.llama = Llama(base, with_adapter(saved, device)).to(device)
        self.judge = Judge(self.llama.shape.width).to(device).eval().requires_grad_(False)
        self.judge.load_state_dict(
            {name[6:]: value for name, value in saved.items() if name.startswith("judge.")}
        )
        self._tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a player's "<|endoftext|>" is only text
        [self.line_end] = self.encode(LINE_END)
        self._head = fastest_linear(self.llama.embeddings[self._vocabulary].float(), device)

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text).ids
        return tokens

    def decode(self, tokens: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(tokens)
        return text

    def vocabulary_with(self, wanted: Sequence[int]) -> Tensor:
        """The usual tokens, then any others of `wanted`, such as a theme's."""
        tokens = torch.tensor(wanted, dtype=torch.long, device=self.device).unique()
        return torch.cat([self._vocabulary, tokens[~torch.isin(tokens, self._vocabulary)]])

    def logits(self, last: Tensor, vocabulary: Tensor) -> Tensor:
        extra = self.llama.embeddings[vocabulary[len(self._vocabulary) :]].float()
        return torch.cat([self._head(last), last @ extra.T], -1)
