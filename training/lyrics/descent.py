"""Gradient descent over an adapter, in stages, which survives being cut off."""

import logging
import random
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

log = logging.getLogger(__name__)

Batch = TypeVar("Batch")
Stage = TypeVar("Stage")

_CHECKPOINT_STEPS = 100
_LOGGED_STEPS = _WARM_UP_STEPS = 20


@dataclass(frozen=True, slots=True)
class Schedule:
    rate: float = 7e-4
    final_share: float = 0.0  # of the rate, reached by a straight decline


def compile_layers(layers: Iterable[nn.Module]) -> None:
    """Fusing the small steps between products saves a third."""
    if shutil.which("g++"):
        for layer in layers:
            layer.compile(dynamic=False)


def restore(parameters: Mapping[str, Tensor], saved: Mapping[str, Tensor]) -> None:
    for name, parameter in parameters.items():
        parameter.data.copy_(saved[name])


def unfinished(
    stages: Sequence[Stage], adapters: Sequence[Path]
) -> Iterator[tuple[Stage, random.Random, Path | None, Path]]:
    """Each stage whose adapter is missing: its chance, the adapter before it, and its own."""
    for index, (stage, adapter) in enumerate(zip(stages, adapters, strict=False)):
        if not adapter.exists():
            log.info("Training %s, of %d", adapter.stem, len(adapters))
            yield stage, random.Random(index), adapters[index - 1] if index else None, adapter


def descend(
    parameters: Mapping[str, Tensor],
    batches: Sequence[Batch],
    losses: Callable[[Batch], Mapping[str, Tensor]],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Lowers the sum of the named losses. A pass that was cut off goes on from `checkpoint`."""
    optimizer = torch.optim.AdamW(
        parameters.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
    )
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        restore(parameters, saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    recent, began = [], time.monotonic()
    for step, batch in enumerate(batches[done:], done + 1):
        decline = 1 - (1 - schedule.final_share) * step / len(batches)
        optimizer.param_groups[0]["lr"] = schedule.rate * min(step / _WARM_UP_STEPS, decline)
        named = losses(batch)
        each = torch.stack(list(named.values()))
        each.sum().backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        recent.append(each.detach())
        if step % _LOGGED_STEPS == 0:
            means = zip(named, torch.stack(recent).mean(0), strict=True)
            figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
            pace = (time.monotonic() - began) / len(recent)
            log.info("Step %d of %d: %s, %.2f s a step", step, len(batches), figures, pace)
            recent, began = [], time.monotonic()
        if step % _CHECKPOINT_STEPS == 0:
            state = {"weights": dict(parameters), "optimizer": optimizer.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    checkpoint.unlink(missing_ok=True)
