"""Fine-tunes the paper's BERT ranker on the graded lines: keepers are good, the rest bad."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional as F

from jamline.models.device import choose_device
from jamline.models.hub import base_model
from jamline.models.lyricjam.bert import BERT_BASE, BertRanker
from jamline.models.options import ModelOptions
from jamline.training.corpus import GradedLine
from jamline.training.lyricjam.journal import Journal, descend, mixed_precision

_BATCH = 16
_RATE = 5e-5
_KEEPER = 2


@dataclass(frozen=True, slots=True)
class RankerRecipe:
    lines: int = 3600
    epochs: int = 15
    warm_up: int = 500  # steps


def untrained_ranker(options: ModelOptions) -> BertRanker:
    torch.manual_seed(0)
    return BertRanker(base_model(BERT_BASE, options.models_dir), choose_device(options))


def _split(graded: Sequence[GradedLine], count: int) -> tuple[list[GradedLine], list[GradedLine]]:
    """Lines to learn from, as near half keepers as there are, and lines to test on."""
    distinct = list({line.text: line for line in graded}.values())
    random.Random(0).shuffle(distinct)
    held = min(1000, len(distinct) // 5)
    good = [line for line in distinct[held:] if line.grade == _KEEPER][: count // 2]
    bad = [line for line in distinct[held:] if line.grade != _KEEPER][: count - len(good)]
    return good + bad, distinct[:held]


def train_ranker(
    ranker: BertRanker,
    graded: Sequence[GradedLine],
    recipe: RankerRecipe,
    folder: Path,
    say: Callable[[str], None],
) -> float:
    """Saves the ranker in `folder`, and returns its AUC for keepers on lines held out."""
    training, held_out = _split(graded, recipe.lines)
    model = ranker.model
    journal = Journal(folder, model, f"{len(graded)} {recipe}", say)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
    starts = range(0, len(training), _BATCH)
    steps = recipe.epochs * len(starts)
    warm_up = max(1, min(recipe.warm_up, steps // 5))

    def epoch(number: int, rng: random.Random) -> Iterator[dict[str, Tensor]]:
        lines = rng.sample(training, len(training))
        for step, start in enumerate(starts, number * len(starts) + 1):
            share = min(step / warm_up, (steps + 1 - step) / (steps + 1 - warm_up))
            optimiser.param_groups[0]["lr"] = _RATE * share
            batch = lines[start : start + _BATCH]
            with mixed_precision(model.device):
                logits = ranker.logits([line.text for line in batch])
            good = logits.new_tensor([line.grade == _KEEPER for line in batch])
            loss = F.binary_cross_entropy_with_logits(logits, good)
            descend(optimiser, loss)
            yield {"cross-entropy": loss}

    model.train()
    journal.run("ranker", recipe.epochs, [optimiser], epoch)
    model.eval()
    model.save_pretrained(folder)
    ranker.tokenizer.save_pretrained(folder)
    journal.finish()
    with mixed_precision(model.device):
        qualities = ranker.qualities([line.text for line in held_out])
    return float(roc_auc_score([line.grade == _KEEPER for line in held_out], qualities))
