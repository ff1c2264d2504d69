"""Tunes the critic's adapter to grade lines as the graders did."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from jamline.models.encoder import Dense, Encoder, Rows, lay_out, load_tokenizer
from jamline.models.linear import fastest_linear
from jamline.models.lyricist.critic import LAYERS, Head
from jamline.models.lyricist.judge import TOP_SCORE
from jamline.training.corpus import corpus_lines, graded_lines
from jamline.training.lyrics.descent import Schedule, compile_layers, descend, restore, unfinished
from jamline.training.lyrics.lora import LoraLinear, trained_parameters

# A line, and the chance that it reaches each score from 1 up.
Lesson = tuple[str, Sequence[float]]

_ROWS, _ROW_LENGTH = 8, 64
_FROZEN_LAYERS = 6  # the first ones, which need no backward pass
_CALIBRATION_LINES = 64
_USUAL_LOGITS = (3.8, 1.5, -0.3, -1.5, -4.0)
_CORPUS_CHANCES = (1.0, 0.99, 0.88, 0.6, 0.1)
REWRITES = range(39_040, 44_406)  # near misses made into keepers, in the lyricist's own manner
_EVERY = (1.0,) * (TOP_SCORE + 1)


@dataclass(frozen=True, slots=True)
class Stage:
    taken: dict[str, Sequence[float]]  # by writer, the share of its lines taken at each score
    corpus: range  # places in the corpus file
    corpus_count: int
    schedule: Schedule


STAGES = (
    Stage(
        dict.fromkeys(("round-2", "round-3"), (0.8, 0.7, 0.35, 0.6, 1, 1)),
        REWRITES,
        1000,
        Schedule(5e-4, 0.4),
    ),
    Stage(
        {"round-4": (1, 0.9, 0.55, 0.75, 1, 1), "round-1": (0.12, 0.12, 0.12, 0.8, 1, 1)},
        range(44_406),
        1200,
        Schedule(4e-4, 0.4),
    ),
    Stage(
        {"round-5": _EVERY} | dict.fromkeys(("round-2", "round-3"), (0.2, 0.3, 0, 0.4, 0, 0)),
        REWRITES,
        600,
        Schedule(3e-4, 0.15),
    ),
    Stage({"round-6": _EVERY}, REWRITES, 0, Schedule(2e-4, 0.15)),
    Stage(
        dict.fromkeys(("round-7", "round-8", "round-9", "round-10"), (1, 1, 0.7, 0.7, 1, 1)),
        REWRITES,
        0,
        Schedule(2.5e-4, 0.05),
    ),
)


def lessons_of(stage: Stage, rng: random.Random) -> list[Lesson]:
    """A line that was graded twice is one lesson, with both scores."""
    scores = defaultdict(list)
    for line in graded_lines():
        if (writer := line.writer.removesuffix("-again")) in stage.taken:
            scores[writer, line.text].append(line.scores[0])
    steps = range(TOP_SCORE + 1)
    lessons: list[Lesson] = [
        (text, [fmean(score >= step for score in given) for step in steps[1:]])
        for (writer, text), given in scores.items()
        if rng.random() < np.interp(fmean(given), steps, stage.taken[writer])
    ]
    corpus = corpus_lines()
    places = rng.sample(stage.corpus, stage.corpus_count)
    lessons += [(corpus[place].text, _CORPUS_CHANCES) for place in places]
    return rng.sample(lessons, len(lessons))


class CriticTuner:
    def __init__(self, base: Path, start: Path | Sequence[str]) -> None:
        """Goes on from an adapter, or starts afresh, measuring the base model on some lines."""
        torch.manual_seed(0)
        self._tokenizer = load_tokenizer(base)
        saved = load_file(start) if isinstance(start, Path) else self._measure(base, start)
        self._fixed = {name: saved[name] for name in saved if name.endswith(("centre", "spread"))}

        def make(name: str, weight: Tensor) -> nn.Module:
            layer = int(name.partition(".")[0])
            return LoraLinear(name, weight).requires_grad_(layer >= _FROZEN_LAYERS)

        self._encoder = Encoder(base, make, saved, LAYERS)
        self._head = Head.of(saved)
        self._parameters = trained_parameters(self._encoder) | dict(
            self._head.named_parameters("head")
        )
        if isinstance(start, Path):
            restore(self._parameters, saved)
        compile_layers(self._encoder.layers)

    def _rows(self, texts: Sequence[str]) -> Rows:
        return lay_out([each.ids for each in self._tokenizer.encode_batch(texts)], _ROW_LENGTH)

    @torch.no_grad()
    def _measure(self, base: Path, texts: Sequence[str]) -> dict[str, Tensor]:
        """Where each matrix's input lies, and a head that gives every line the usual grades."""
        rows, cpu, found = self._rows(texts), torch.device("cpu"), {}
        encoder = Encoder(base, lambda _, weight: fastest_linear(weight, cpu), {}, LAYERS)

        def note(dense: Dense, inputs: tuple[Tensor]) -> None:
            found[f"{dense.name}.centre"] = inputs[0][rows.owners >= 0].median(0).values.half()

        for module in encoder.modules():
            if isinstance(module, Dense):
                module.register_forward_pre_hook(note)
        states = encoder(rows)
        return found | {
            "head.centre": states.mean(0),
            "head.spread": 4 * states.std(0),  # so that the head learns no faster than the rest
            "head.verdicts.weight": torch.zeros(TOP_SCORE, encoder.width),
            "head.verdicts.bias": torch.tensor(_USUAL_LOGITS),
        }

    def fit(self, lessons: Sequence[Lesson], schedule: Schedule, checkpoint: Path) -> None:
        texts, chances = zip(*lessons, strict=True)
        laid, wanted = self._rows(texts), torch.tensor(chances)
        starts = range(0, len(laid.tokens) - _ROWS + 1, _ROWS)  # one shape, compiled once
        batches = [Rows(*(field[at : at + _ROWS].clone() for field in laid)) for at in starts]

        def losses(rows: Rows) -> dict[str, Tensor]:
            with torch.autocast("cpu", torch.bfloat16):
                states = self._encoder(rows)
            targets = wanted[rows.owners[rows.positions == 0]]
            return {"grades": F.binary_cross_entropy_with_logits(self._head(states), targets)}

        descend(self._parameters, batches, losses, schedule, checkpoint)

    def save(self, path: Path) -> None:
        every = self._fixed | self._parameters
        save_file({name: value.detach().half() for name, value in every.items()}, path)


def train_critic(base: Path, folder: Path) -> Path:
    """Runs the stages that `folder` does not hold yet, and returns the last one's adapter."""
    adapters = [folder / f"critic-{number}.safetensors" for number in range(1, len(STAGES) + 1)]
    for stage, rng, start, adapter in unfinished(STAGES, adapters):
        lessons = lessons_of(stage, rng)
        tuner = CriticTuner(base, start or [text for text, _ in lessons[:_CALIBRATION_LINES]])
        tuner.fit(lessons, stage.schedule, adapter.with_suffix(".checkpoint"))
        tuner.save(adapter)
    return adapters[-1]
