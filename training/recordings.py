"""Recordings as the ear hears them, and the rated ones with their listeners' ratings."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jamline.models.ear.spectra import Floats
from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE
from jamline.models.moods import Mood
from jamline.pipeline.audio import CLIP_SECONDS, to_floats
from jamline.pipeline.clips import Clip
from jamline.pipeline.decoding import decode
from jamline.pipeline.files import is_file, is_folder

CLIP = CLIP_SECONDS * EAR_RATE
FOLDS = 5
EMOTIONS = (
    "solemnity", "tenderness", "nostalgia", "calmness",
    "power", "joyful_activation", "tension", "sadness",
)  # fmt: skip


def read_samples(path: Path) -> Floats:
    return to_floats(Clip(0, b"".join(decode(path))).for_ear())


def cut_clips(samples: Floats) -> list[Floats]:
    """Whole clips only; a last one that lacks under a tenth of a second counts as whole."""
    padded = np.pad(samples, (0, EAR_RATE // 10))
    return [padded[start : start + CLIP] for start in range(0, len(padded) - CLIP + 1, CLIP)]


@dataclass(frozen=True, slots=True)
class RatedTrack:
    path: Path
    artist: str
    genre: str
    title: str
    raters: int
    emotions: dict[str, float]  # the share of listeners who felt each
    valence: float
    arousal: float


def rated_tracks(data: Path) -> list[RatedTrack]:
    """Reads `ratings.csv` and finds `audio/`, in `data` or in its `emotify` folder."""
    folder = data / "emotify" if is_folder(data / "emotify") else data
    table = folder / "ratings.csv"
    if not is_file(table):
        raise UserError(f"{data} holds no ratings.csv: name the folder of the rated recordings.")
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    try:
        return [
            RatedTrack(
                folder / "audio" / f"{row['track']}.opus",
                row["artist"],
                row["genre"],
                row["title"],
                int(row["raters"]),
                {emotion: float(row[emotion]) for emotion in EMOTIONS},
                float(row["valence"]),
                float(row["arousal"]),
            )
            for row in rows
        ]
    except KeyError as error:
        raise UserError(f"{table} lacks the column {error}.") from None
    except (TypeError, ValueError):
        raise UserError(f"{table} has a row with a missing or unreadable number.") from None


def deal(groups: Iterable[str], folds: int = FOLDS, seed: int = 0) -> dict[str, int]:
    """A fold for each artist, instrument or speaker."""
    shuffled = np.random.default_rng(seed).permutation(sorted(set(groups)))
    return {str(group): index % folds for index, group in enumerate(shuffled)}


def split_tracks(data: Path) -> tuple[list[RatedTrack], list[RatedTrack]]:
    """The tracks to train on, and those of the first fold's artists."""
    tracks = rated_tracks(data)
    folds = deal(track.artist for track in tracks)
    held_out = [track for track in tracks if folds[track.artist] == 0]
    return [track for track in tracks if folds[track.artist] != 0], held_out


def listeners_moods(data: Path) -> dict[Path, Mood]:
    """The mood nearest each track's ratings, once those are spread evenly from -1 to 1."""
    tracks = rated_tracks(data)
    ranks = np.array([(track.valence, track.arousal) for track in tracks]).argsort(0).argsort(0)
    places = 2 * (ranks + 0.5) / len(tracks) - 1
    return {track.path: Mood.nearest(*place) for track, place in zip(tracks, places, strict=True)}
