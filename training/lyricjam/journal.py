"""Runs a training's epochs: shows progress, plots the losses, and resumes after an interruption."""

import random
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from jamline.models.errors import UserError
from jamline.training.lyricjam.plots import plot_losses
from jamline.training.progress import track

# Takes the epoch's number and its source of chance; yields the losses of each batch.
Epoch = Callable[[int, random.Random], Iterator[dict[str, Tensor]]]

_REPORT_SECONDS = 5


class Journal:
    def __init__(
        self,
        folder: Path,
        model: nn.Module,
        identity: str,
        say: Callable[[str], None],
        save_seconds: float = 30,
    ) -> None:
        """`identity` stands for the data and settings: a run resumes only with the same."""
        self._folder, self._model, self._say = folder, model, say
        self._path = folder / "checkpoint.pt"
        self._save_seconds = save_seconds
        self._state: dict[str, Any] = {"identity": identity, "curves": {}, "optimisers": {}}
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        if self._path.exists():
            self._state = torch.load(self._path, "cpu", weights_only=True)
            if self._state["identity"] != identity:
                raise UserError(
                    f"{folder} holds an unfinished run on other data or settings: choose another"
                    f" folder, or delete {self._path.name} there."
                )
            model.load_state_dict(self._state["weights"])
            say(f"Resuming the run in {folder}.")

    def run(
        self, stage: str, epochs: int, optimisers: Sequence[torch.optim.Optimizer], epoch: Epoch
    ) -> None:
        curves: dict[str, list[float]] = self._state["curves"].setdefault(stage, {})
        for optimiser, state in zip(
            optimisers, self._state["optimisers"].get(stage, ()), strict=False
        ):
            optimiser.load_state_dict(state)
        saved = reported = time.monotonic()
        for number in track(range(max(map(len, curves.values()), default=0), epochs), stage):
            seed = zlib.crc32(f"{stage} {number}".encode())  # so that resuming changes nothing
            torch.manual_seed(seed)
            losses = defaultdict(list)
            for batch in epoch(number, random.Random(seed)):
                for name, loss in batch.items():
                    losses[name].append(loss.item())
            for name, values in losses.items():
                curves.setdefault(name, []).append(fmean(values))
            now, is_last = time.monotonic(), number + 1 == epochs
            if is_last or now - saved >= self._save_seconds:
                self._save(stage, optimisers)
                saved = now
            if is_last or now - reported >= _REPORT_SECONDS:
                figures = ", ".join(f"{name} {values[-1]:.3f}" for name, values in curves.items())
                self._say(f"{stage}: epoch {number + 1} of {epochs}, {figures}")
                reported = now

    def _save(self, stage: str, optimisers: Sequence[torch.optim.Optimizer]) -> None:
        self._state["optimisers"] = {stage: [optimiser.state_dict() for optimiser in optimisers]}
        unfinished = self._path.with_suffix(".part")
        torch.save(self._state | {"weights": self._model.state_dict()}, unfinished)
        unfinished.replace(self._path)
        plot_losses(self._folder / f"loss-{stage}.png", self._state["curves"][stage])

    def finish(self) -> None:
        """Call this once the result is saved."""
        self._path.unlink(missing_ok=True)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, longest: float | None = None) -> None:
    """One step, with the gradient cut to `longest` if that is given."""
    optimiser.zero_grad()
    loss.backward()
    if longest is not None:
        nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], longest)
    optimiser.step()


def mixed_precision(device: torch.device) -> torch.autocast:
    """bf16 where the hardware has it, which halves the time."""
    if device.type == "cuda":
        is_quick = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_quick = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=is_quick)
