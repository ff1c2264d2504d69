"""Recordings as the ear hears them, and the rated ones with their listeners' ratings."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jamline.models.ear.spectra import Floats
from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.clips import Clip
from jamline.pipeline.decoding import decode

CLIP = CLIP_SECONDS * EAR_RATE
EMOTIONS = (
    "solemnity", "tenderness", "nostalgia", "calmness",
    "power", "joyful_activation", "tension", "sadness",
)  # fmt: skip


def read_samples(path: Path) -> Floats:
    pcm = Clip(0, b"".join(decode(path))).for_ear()
    return np.frombuffer(pcm, np.int16).astype(np.float32) / 32768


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
    folder = data / "emotify" if (data / "emotify").is_dir() else data
    table = folder / "ratings.csv"
    if not table.is_file():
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
