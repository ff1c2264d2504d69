"""The stages that make the shipped lyricist, in order."""

import logging
import random
import shutil
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from jamline.models.hub import CRITIC_BASE, LYRICIST_BASE, base_model
from jamline.models.lyricist.engine import ADAPTER, CRITIC_ADAPTER
from jamline.models.shelf import Shelf
from jamline.models.writing import habits
from jamline.models.writing.embedder import Embedder
from jamline.training.corpus import CorpusLine, corpus_lines, graded_lines
from jamline.training.lyrics.critic import REWRITES, train_critic
from jamline.training.lyrics.descent import Schedule, unfinished
from jamline.training.lyrics.examples import imitation, judgement, thinned
from jamline.training.lyrics.packing import Example, pack
from jamline.training.lyrics.tables import save_fit, save_known_lines, save_lexicon
from jamline.training.lyrics.tuning import Tuner
from jamline.training.songs.collection import corpus_songs, lines_of

log = logging.getLogger(__name__)

_ROWS, _ROW_LENGTH = 8, 64
_NEARLY_A_KEEPER = 3
_HELD_OUT = 60  # one corpus line in so many is kept for measuring perplexity


@dataclass(frozen=True, slots=True)
class Stage:
    corpus: list[range]  # places in the corpus file
    writers: tuple[str, ...]  # whose graded lines it learns from
    schedule: Schedule
    judging: float = 1  # the weight of the judge's loss
    keeper_weight: float = 1  # how strongly its own keepers are imitated, against a corpus line
    avoidance: float = 0  # how strongly its poor lines are unlearned
    thin: bool = False
    hints: float = 1  # how often corpus lines come with hints, against the usual


def _contrast(revised: range, rewrites: range, writers: tuple[str, ...], rate: float) -> Stage:
    """Towards a round's keepers and its rewritten near misses, and away from its poor lines."""
    schedule = Schedule(rate, 0.1)
    return Stage([revised, rewrites], writers, schedule, 3, avoidance=0.7, thin=True, hints=1.5)


STAGES = (
    Stage([range(13_824)], (), Schedule(7e-4, 0.6)),
    Stage([range(13_824, 27_000)], ("360M", "round-1"), Schedule(6e-4, 0.4), 1.5, 0.7),
    Stage([range(35_000, 41_719)], ("round-2",), Schedule(4e-4, 0.2), 2, 2),
    Stage([range(27_000, 31_000)], ("round-2", "round-3"), Schedule(4e-4, 0.1), 3, 0.7, thin=True),
    Stage(
        [range(31_000, 35_000), range(41_719, 44_406)],
        ("round-4",),
        Schedule(3e-4, 0.05),
        3,
        0.5,
        thin=True,
        hints=2,
    ),
    _contrast(range(13_824, 16_400), range(44_406, 48_264), ("round-5", "round-6"), 3.5e-4),
    _contrast(range(16_400, 18_200), range(48_264, 49_914), ("round-7", "round-8"), 3e-4),
    _contrast(range(18_200, 19_400), range(49_914, 52_524), ("round-9", "round-10"), 2.5e-4),
)


def held_out() -> list[CorpusLine]:
    return corpus_lines()[::_HELD_OUT]


def _examples(stage: Stage, rng: random.Random) -> list[Example]:
    kept_back = set(held_out())
    corpus = corpus_lines()
    lines = [corpus[place] for place in chain(*stage.corpus) if corpus[place] not in kept_back]
    graded = [line for line in graded_lines() if line.writer in stage.writers]
    if stage.thin:
        graded = thinned(graded, rng)
    return [imitation(line, rng, stage.hints) for line in lines] + [
        judgement(line, rng, stage.keeper_weight, stage.avoidance) for line in graded
    ]


def train_stages(base: Path, folder: Path, stages: int = len(STAGES)) -> Path:
    """Runs the stages that `folder` does not hold yet, and returns the last one's adapter."""
    adapters = [folder / f"stage-{number}.safetensors" for number in range(1, stages + 1)]
    for stage, rng, start, adapter in unfinished(STAGES, adapters):
        tuner = Tuner(base, start)
        batches = pack(_examples(stage, rng), tuner.tokenizer, rng, _ROWS, _ROW_LENGTH)
        tuner.fit(batches, stage.schedule, adapter.with_suffix(".checkpoint"), stage.judging)
        tuner.save(adapter)
        unseen = [imitation(line, rng, share=0) for line in held_out()]
        batches = pack(unseen, tuner.tokenizer, rng, _ROWS, _ROW_LENGTH)
        log.info("Perplexity on held-out corpus lines: %.1f", tuner.perplexity(batches))
    return adapters[-1]


def save_tables(shelf: Shelf, folder: Path) -> None:
    lines, graded, embed = corpus_lines(), graded_lines(), shelf.get(Embedder)
    sung = lines_of(corpus_songs())
    save_lexicon(lines + sung, embed, folder)
    save_fit(lines[::2], embed, folder)  # half the corpus is plenty for linear probes
    # Graded lines are where the search likes to go, so they would reach band after band.
    save_known_lines((line.text for line in (*lines, *sung, *graded)), folder)
    latest = [line for line in graded if line.writer in STAGES[-1].writers]
    favoured = [line.text for line in latest if line.scores[0] >= _NEARLY_A_KEEPER]
    original = [line.text for line in lines[: REWRITES.start]]  # rewrites share its habits
    habits.save_habits(favoured, original, folder / habits.PATH.name)


def train_all(shelf: Shelf, folder: Path) -> Path:
    """Makes every file that the default engine ships with, and returns their folder."""
    weights = folder / "weights"
    weights.mkdir(parents=True, exist_ok=True)
    base = base_model(LYRICIST_BASE, shelf.options.models_dir)
    shutil.copy(train_stages(base, folder), weights / ADAPTER.name)
    base = base_model(CRITIC_BASE, shelf.options.models_dir)
    shutil.copy(train_critic(base, folder), weights / CRITIC_ADAPTER.name)
    save_tables(shelf, weights)
    return weights
