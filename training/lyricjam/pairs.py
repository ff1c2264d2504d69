"""Clips and the lines that go with them: what the engines are trained on."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from jamline.models.lyricjam.spectrogram import spectrogram
from jamline.models.moods import Mood
from jamline.training.corpus import corpus_lines
from jamline.training.progress import track
from jamline.training.recordings import cut_clips, listeners_moods, read_samples, split_tracks


@dataclass(frozen=True, slots=True)
class Pairs:
    spectrograms: Tensor  # fp16
    lines: Sequence[str]
    clips: Sequence[Sequence[int]]  # for each line, the clips that it goes with

    def draw(self, rng: random.Random) -> list[int]:
        """One clip for each line."""
        return [rng.choice(clips) for clips in self.clips]

    def digest(self) -> str:
        facts = (len(self.spectrograms), self.lines, [len(clips) for clips in self.clips])
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def pairs_by_mood(data: Path) -> Pairs:
    """Each corpus line with the clips whose ratings lie nearest its mood; a fifth of the artists
    are held out."""
    training, _ = split_tracks(data)
    moods = listeners_moods(data)
    pictures: list[Tensor] = []
    clips: dict[Mood, list[int]] = defaultdict(list)
    for rated in track(training, "Reading recordings"):
        for clip in cut_clips(read_samples(rated.path)):
            clips[moods[rated.path]].append(len(pictures))
            pictures.append(spectrogram(clip).half())
    lines = [line for line in corpus_lines() if clips[line.mood]]
    texts = [line.text for line in lines]
    return Pairs(torch.stack(pictures), texts, [clips[line.mood] for line in lines])
