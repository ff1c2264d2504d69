"""Tunes an adapter to write lines and, in the same pass, to judge them."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from jamline.models.lyricist.judge import Judge, join_states
from jamline.models.lyricist.llama import Llama
from jamline.training.lyrics.descent import Schedule, compile_layers, descend, restore
from jamline.training.lyrics.lora import LoraLinear, trained_parameters
from jamline.training.lyrics.packing import Batch

_UNLIKELY = 6.0  # nats


class Tuner:
    def __init__(self, base: Path, start: Path | None = None) -> None:
        torch.manual_seed(0)
        self.tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
        self._model = Llama(base, LoraLinear)
        self._judge = Judge(self._model.shape.width)
        self._vocabulary = torch.zeros(0, dtype=torch.long)
        self._parameters = trained_parameters(self._model) | dict(
            self._judge.named_parameters("judge")
        )
        if start is not None:
            saved = load_file(start)
            self._vocabulary = saved["vocabulary"].long()
            restore(self._parameters, saved)
        compile_layers(self._model.blocks)

    def save(self, path: Path) -> None:
        state = {name: value.detach().half() for name, value in self._parameters.items()}
        save_file(state | {"vocabulary": self._vocabulary.int()}, path)

    def _losses(self, batch: Batch, head: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean losses: language, judging whole lines, and judging their beginnings."""
        with torch.autocast("cpu", torch.bfloat16):
            last, middle = self._model(batch.tokens, batch.positions, batch.visible)
            imitated = batch.weights != 0
            logits = last[imitated] @ head.T
        targets = torch.searchsorted(self._vocabulary, batch.targets[imitated])
        surprise = F.cross_entropy(logits.float(), targets, reduction="none")
        # What is unlearned is let be once it is unlikely, or its loss would fall without end.
        surprise = surprise.where(batch.weights[imitated] > 0, surprise.clamp_max(_UNLIKELY))
        language = (surprise * batch.weights[imitated]).sum() / imitated.sum().clamp_min(1)

        states = join_states(last, middle)
        graded = ~batch.reached.isnan().all(-1)
        finished, promised = self._judge(states[graded], (batch.pooling @ states)[graded])
        reached, ends = batch.reached[graded], batch.ends[graded]
        return language, _miss(finished[ends], reached[ends]), _miss(promised, reached)

    def _head(self, batches: Sequence[Batch]) -> Tensor:
        """The output layer, cut to the tokens that have ever been imitated."""
        used = [batch.targets[batch.weights != 0] for batch in batches]
        self._vocabulary = torch.cat([self._vocabulary, *used]).unique()
        return self._model.embeddings[self._vocabulary]

    def fit(
        self, batches: Sequence[Batch], schedule: Schedule, checkpoint: Path, judging: float = 1
    ) -> None:
        """One pass over the batches. `judging` is the judge's weight against the language's."""
        head = self._head(batches)

        def losses(batch: Batch) -> dict[str, Tensor]:
            language, finished, promised = self._losses(batch, head)
            return {"language": language, "judge": judging * (finished + 0.3 * promised)}

        descend(self._parameters, batches, losses, schedule, checkpoint)

    def perplexity(self, batches: Sequence[Batch]) -> float:
        head = self._head(batches)
        counts = [int((batch.weights != 0).sum()) for batch in batches]
        # Gradients stay on: turning them off would compile every block again.
        losses = [self._losses(batch, head)[0].item() for batch in batches]
        return math.exp(sum(map(math.prod, zip(losses, counts, strict=True))) / sum(counts))


def _miss(logits: Tensor, reached: Tensor) -> Tensor:
    known = ~reached.isnan()
    total = F.binary_cross_entropy_with_logits(logits[known], reached[known], reduction="sum")
    return total / known.sum().clamp_min(1)
