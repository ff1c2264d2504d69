"""Whether the engines have collapsed, and whether their lines follow the sound."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from scipy.stats import pearsonr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from torch import Tensor

from jamline.models.lyricjam.gaussian import Gaussian
from jamline.models.lyricjam.networks import ENGINES, Networks
from jamline.models.lyricjam.spectrogram import spectrogram
from jamline.models.steering import Engine
from jamline.pipeline.tasks import CANDIDATES
from jamline.training.corpus import corpus_lines
from jamline.training.recordings import cut_clips, read_samples, split_tracks

_ACTIVE = 0.01  # the variance of a unit's posterior mean above which it counts as in use
_LINES = 2000


def active_units(means: Tensor) -> int:
    return int((means.var(0) > _ACTIVE).sum())


def _text_code(
    networks: Networks, engine: Engine, lines: Sequence[str], clips: Gaussian
) -> tuple[float, int]:
    """The KL a line, and the units that a line moves away from their prior."""
    by_length = defaultdict(list)
    for line in map(networks.vocabulary.encode, lines):
        by_length[len(line)].append(line)
    kls, shifts = [], []
    for group in by_length.values():
        sounds = clips.rows(torch.randint(len(clips.mean), (len(group),)))
        prior = networks.prior(engine, sounds)
        posterior = networks.text_model(engine).encode(torch.tensor(group), sounds.sample())
        kls.append(posterior.kl(prior).sum(1))
        shifts.append(posterior.mean - prior.mean)
    return float(torch.cat(kls).mean()), active_units(torch.cat(shifts))


@torch.inference_mode()
def evaluate(networks: Networks, data: Path) -> Iterator[str]:
    """Rows of a Markdown table, from one clip of each track by the held-out artists."""
    torch.manual_seed(0)
    _, tracks = split_tracks(data)
    pictures = torch.stack([spectrogram(cut_clips(read_samples(t.path))[1]) for t in tracks])
    ratings = np.array([(rated.valence, rated.arousal) for rated in tracks])
    corpus = corpus_lines()
    reader = make_pipeline(TfidfVectorizer(), Ridge(3))
    reader.fit([line.text for line in corpus], [line.mood.place for line in corpus])
    sample = [line.text for line in random.Random(0).sample(corpus, _LINES)]

    clips = networks.sound.encode(pictures)
    yield "| Model | KL, nats | Active units | Distinct of 100 | Copied | Valence r | Arousal r |"
    yield "|---|---|---|---|---|---|---|"
    kl = float(clips.kl(clips.standard()).sum(1).mean())
    yield f"| Spectrogram VAE | {kl:.1f} | {active_units(clips.mean)} | | | | |"
    known = {line.text.casefold() for line in corpus}
    for engine in ENGINES:
        written = [
            networks.write(engine, picture, CANDIDATES, seed)
            for seed, picture in enumerate(pictures)
        ]
        moods = np.array([reader.predict(lines).mean(0) for lines in written])
        follows = pearsonr(moods, ratings)
        kl, units = _text_code(networks, engine, sample, clips)
        cells = [
            f"`{engine}`",
            f"{kl:.1f}",
            str(units),
            f"{fmean(len(set(lines)) for lines in written):.0f}",
            f"{fmean(line.casefold() in known for lines in written for line in lines):.1%}",
            *(
                f"{r:.2f} (p = {p:.1g})"
                for r, p in zip(follows.statistic, follows.pvalue, strict=True)
            ),
        ]
        yield f"| {' | '.join(cells)} |"
    yield f"\n{len(tracks)} tracks by {len({rated.artist for rated in tracks})} artists held out."
