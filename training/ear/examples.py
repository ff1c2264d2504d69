"""The traits of every training clip, measured once and cached."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jamline.models.ear.encoder import Encoder
from jamline.models.ear.traits import Traits, measure
from jamline.models.hearing import Sound
from jamline.models.hub import EAR_BASE, base_model
from jamline.models.options import ModelOptions
from jamline.training.ear import takes
from jamline.training.ear.takes import Label
from jamline.training.progress import track
from jamline.training.recordings import FOLDS, RatedTrack, deal, rated_tracks

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Examples:
    sets: NDArray[np.str_]  # for each clip, the function in `takes` that made it
    labels: Sequence[Label]
    traits: Traits
    tracks: dict[str, RatedTrack]  # by piece

    def column(self, field: str) -> NDArray[Any]:
        """One field of every label, with NaN for None."""
        values = (getattr(label, field) for label in self.labels)
        return np.array([np.nan if value is None else value for value in values])

    def within(self, *sets: str) -> Mask:
        return np.isin(self.sets, sets)

    def only(self, mask: Mask) -> Self:
        labels = [label for label, kept in zip(self.labels, mask, strict=True) if kept]
        traits = Traits(*(trait[mask] for trait in self.traits))
        return type(self)(self.sets[mask], labels, traits, self.tracks)

    def folds(self, count: int = FOLDS, seed: int = 0) -> NDArray[np.int_]:
        """A fold for each clip. All the clips of one artist, instrument or speaker share it."""
        groups = self.column("group")
        fold_of: dict[str, int] = {}
        for name in dict.fromkeys(self.sets):
            fold_of |= deal(set(groups[self.sets == name]) - fold_of.keys(), count, seed)
        return np.array([fold_of[group] for group in groups])


def save_set(path: Path, labels: Sequence[Label], traits: Traits) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part.npz")
    np.savez(unfinished, labels=json.dumps(list(map(asdict, labels))), **traits._asdict())
    unfinished.replace(path)


def _load_set(path: Path) -> tuple[list[Label], Traits]:
    with np.load(path) as saved:
        rows = json.loads(str(saved["labels"]))
        labels = [Label(**row | {"sound": Sound(row["sound"])}) for row in rows]
        return labels, Traits(*(saved[field] for field in Traits._fields))


def gather(data: Path, cache: Path) -> Examples:
    """Makes and measures whichever sets of clips `cache` lacks."""
    tracks = {rated.path.stem: rated for rated in rated_tracks(data)}
    makers: dict[str, Callable[[], takes.Takes]] = {
        "rated": partial(takes.rated, data),
        "contrasts": takes.contrasts,
        "pieces": takes.pieces,
        "oddities": takes.oddities,
        "bare": takes.bare,
        "rock": takes.rock,
        "talk": takes.talk,
        "quiet": takes.quiet,
        "awkward": partial(takes.awkward, data),
    }
    sets, labels, parts = [], [], []
    for name, make in makers.items():
        path = cache / f"{name}.npz"
        if not path.is_file():
            save_set(path, *_measured(name, make()))
        found, traits = _load_set(path)
        sets += [name] * len(found)
        labels += found
        parts.append(traits)
    return Examples(
        np.array(sets), labels, Traits(*map(np.concatenate, zip(*parts, strict=True))), tracks
    )


def _measured(name: str, clips: takes.Takes) -> tuple[list[Label], Traits]:
    encoder = Encoder(base_model(EAR_BASE, ModelOptions().models_dir))
    labels, rows = [], []
    for label, samples in track(clips, f"Measuring: {name}"):
        labels.append(label)
        rows.append(measure(samples, encoder))
    return labels, Traits(*map(np.stack, zip(*rows, strict=True)))
