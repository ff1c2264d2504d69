"""The text CVAE: an LSTM autoencoder of one line, given the code of its clip."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.lyricjam.gaussian import Gaussian
from jamline.models.lyricjam.vocabulary import EDGE, UNKNOWN

LONGEST_LINE = 20  # tokens


class TextCvae(nn.Module):
    def __init__(self, words: int, embedding: int, hidden: int, latent: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(words, embedding)
        nn.init.normal_(self.embeddings.weight, std=0.1)
        self.encoder = nn.LSTM(embedding + latent, hidden, batch_first=True, bidirectional=True)
        self.posterior = nn.Linear(2 * hidden, 2 * latent)
        self.decoder = nn.LSTM(embedding + 2 * latent, hidden, batch_first=True)
        # The output layer is the embedding table again, which halves the weights to learn.
        self.projection = nn.Linear(hidden, embedding)
        self.word_bias = nn.Parameter(torch.zeros(words))

    def _beside(self, words: Tensor, codes: Tensor) -> Tensor:
        """Each word's embedding, joined to its line's code."""
        repeated = codes[:, None].expand(-1, words.shape[1], -1)
        # Scaled up to the size of a code's units, which would otherwise drown it.
        return torch.cat([10 * self.embeddings(words), repeated], -1)

    def _logits(self, states: Tensor) -> Tensor:
        return F.linear(self.projection(states), self.embeddings.weight, self.word_bias)

    def encode(self, lines: Tensor, sounds: Tensor) -> Gaussian:
        """The posterior of z_t, for lines of one length and their z_s."""
        _, (ends, _) = self.encoder(self._beside(lines, sounds))
        return Gaussian.split(self.posterior(torch.cat([*ends], -1)))

    def predict(self, before: Tensor, texts: Tensor, sounds: Tensor) -> Tensor:
        """The logits of the word after each of `before`, given z_t and z_s."""
        states, _ = self.decoder(self._beside(before, torch.cat([texts, sounds], -1)))
        return self._logits(states)

    def write(
        self, texts: Tensor, sounds: Tensor, temperature: float, generator: torch.Generator
    ) -> list[list[int]]:
        """Decodes each [z_t; z_s]. Lines that do not end in time are dropped."""
        codes = torch.cat([texts, sounds], -1)
        lines = torch.full((len(codes), 1), EDGE, device=codes.device)
        finished: list[list[int]] = []
        memory = None
        while len(lines) and lines.shape[1] <= LONGEST_LINE + 1:
            states, memory = self.decoder(self._beside(lines[:, -1:], codes), memory)
            logits = self._logits(states[:, 0])
            logits[:, UNKNOWN] = -torch.inf
            totals = (logits / temperature).softmax(-1).cumsum(-1)
            draws = torch.rand(len(lines), 1, generator=generator, device=codes.device)
            words = torch.searchsorted(totals, (1 - draws) * totals[:, -1:])
            going = words[:, 0] != EDGE
            finished += lines[~going, 1:].tolist()
            lines, codes = torch.cat([lines, words], 1)[going], codes[going]
            memory = (memory[0][:, going], memory[1][:, going])
        return [line for line in finished if line]
