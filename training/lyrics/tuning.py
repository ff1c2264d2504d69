"""Tunes an adapter to write lines and, in the same pass, to judge them."""

import logging
import math
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from jamline.models.lyricist.judge import Judge, join_states
from jamline.models.lyricist.llama import Llama
from jamline.training.lyrics.lora import LoraLinear
from jamline.training.lyrics.packing import Batch

log = logging.getLogger(__name__)

_CHECKPOINT_STEPS = 100


@dataclass(frozen=True, slots=True)
class Schedule:
    rate: float = 7e-4
    final_share: float = 0.0  # of the rate, reached by a straight decline
    judge_weight: float = 1.0


class Tuner:
    def __init__(self, base: Path, start: Path | None = None) -> None:
        torch.manual_seed(0)
        self.tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
        self._model = Llama(base, LoraLinear)
        self._judge = Judge(self._model.shape.width)
        self._vocabulary = torch.zeros(0, dtype=torch.long)
        self._parameters = {
            f"{layer.name}.{name}": parameter
            for layer in self._model.modules()
            if isinstance(layer, LoraLinear)
            for name, parameter in layer.named_parameters()
        } | dict(self._judge.named_parameters("judge"))
        if start is not None:
            self._restore(load_file(start))
        if shutil.which("g++"):  # fusing the small steps between products saves a third
            for block in self._model.blocks:
                block.compile(dynamic=False)

    def _restore(self, saved: dict[str, Tensor]) -> None:
        self._vocabulary = saved["vocabulary"].long()
        for name, parameter in self._parameters.items():
            parameter.data.copy_(saved[name])

    def _state(self, dtype: torch.dtype) -> dict[str, Tensor]:
        state = {name: value.detach().to(dtype) for name, value in self._parameters.items()}
        return state | {"vocabulary": self._vocabulary.int()}

    def save(self, path: Path) -> None:
        save_file(self._state(torch.float16), path)

    def _losses(self, batch: Batch, head: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean losses: language, judging whole lines, and judging their beginnings."""
        with torch.autocast("cpu", torch.bfloat16):
            last, middle = self._model(batch.tokens, batch.positions, batch.visible)
            imitated = batch.weights != 0
            logits = last[imitated] @ head.T
        targets = torch.searchsorted(self._vocabulary, batch.targets[imitated])
        surprise = F.cross_entropy(logits.float(), targets, reduction="none")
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

    def fit(self, batches: Sequence[Batch], schedule: Schedule, checkpoint: Path) -> None:
        """One pass over the batches, taken up from `checkpoint` if an earlier one was cut off."""
        optimizer = torch.optim.AdamW(
            self._parameters.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )
        done = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, weights_only=True)
            self._restore(saved["weights"])
            optimizer.load_state_dict(saved["optimizer"])
            done = saved["step"]
        head = self._head(batches)
        totals, began = torch.zeros(3), time.monotonic()
        for step, batch in enumerate(batches[done:], done + 1):
            decline = 1 - (1 - schedule.final_share) * step / len(batches)
            optimizer.param_groups[0]["lr"] = schedule.rate * min(step / 20, decline)
            language, finished, promised = losses = self._losses(batch, head)
            (language + schedule.judge_weight * (finished + 0.3 * promised)).backward()
            torch.nn.utils.clip_grad_norm_(self._parameters.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            totals += torch.stack(losses).detach()
            if step % 20 == 0:
                log.info(
                    "Step %d of %d: language %.3f, judge %.3f and %.3f, %.2f s a step",
                    step,
                    len(batches),
                    *(totals / 20).tolist(),
                    (time.monotonic() - began) / 20,
                )
                totals, began = torch.zeros(3), time.monotonic()
            if step % _CHECKPOINT_STEPS == 0:
                state = {"weights": self._state(torch.float32), "optimizer": optimizer.state_dict()}
                torch.save(state | {"step": step}, checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)
        checkpoint.unlink(missing_ok=True)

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
