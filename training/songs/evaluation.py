"""Writes songs in every genre and measures them: against the corpus, and blind against GPT-2."""

import logging
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.shelf import Shelf
from jamline.models.songs.genreator import Genreator
from jamline.models.songs.schemes import holds, metre_partner
from jamline.models.songs.song import Section, Song, SongOrder
from jamline.models.songs.writer import SongWriter
from jamline.training.corpus import append_rows, read_rows
from jamline.training.sheets import Item, read_answers, share, write_sheet
from jamline.training.songs.collection import corpus_songs
from jamline.training.songs.measures import MEASURES, REPORT_GENRES, agreement

log = logging.getLogger(__name__)

_SHEET = "song-preference"
_TASK = "Which would a band rather work on, as a song in that genre? Answer A or B."
_AT_ONCE = 25  # GPT-2's songs


class Trial(BaseModel):
    song: Song
    seconds: float


def write_songs(shelf: Shelf, folder: Path, each: int) -> list[Trial]:
    """From a genre alone, as a user's would be. Those already in the folder are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    path, genres = folder / "songs.jsonl", list(Genre)
    trials = read_rows(path, Trial) if path.exists() else []
    for seed in range(len(trials), each * len(genres)):
        began = time.monotonic()
        song = SongWriter(shelf, seed).write(SongOrder(genres=(genres[seed % len(genres)],)))
        trials.append(Trial(song=song, seconds=time.monotonic() - began))
        append_rows(path, trials[-1:])
        log.info("Song %d of %d: %s", seed + 1, each * len(genres), song.title)
    return trials[: each * len(genres)]


def report(trials: Sequence[Trial]) -> Iterator[str]:
    songs, corpus = [trial.song for trial in trials], corpus_songs()
    yield f"{len(songs) // len(Genre)} songs a genre. Ranges hold 95% of resamples."
    for name, (measure, theirs) in MEASURES.items():
        written, known = (
            {g: np.array([measure(s.sung_texts) for s in some if g in s.genres]) for g in Genre}
            for some in (songs, corpus)
        )
        for genres in (REPORT_GENRES, tuple(Genre)):
            found = agreement(written, known, genres)
            yield (
                f"{name}, {len(genres)} genres: r {found.r:.2f} ({_range(found.interval)});"
                f" the corpus against itself {_range(found.ceiling)}; GENREator {theirs}"
            )
    sections = [section for song in songs for section in song.sections]
    yield f"Sections that hold their scheme: {share([holds(s.texts, s.scheme) for s in sections])}"
    yield f"Sections in steady metre: {share([_is_steady(section) for section in sections])}"
    seconds = [trial.seconds for trial in trials[1:]]  # the first loads the models
    yield f"Seconds a song: median {np.median(seconds):.1f}, longest {max(seconds):.1f}"


def _range(ends: tuple[float, float]) -> str:
    return f"{ends[0]:.2f} to {ends[1]:.2f}"


def _is_steady(section: Section) -> bool:
    """Whether each line is within a syllable of the first that shares its tune."""
    counts = list(map(prosody.syllables, section.texts))
    return all(
        abs(n - counts[metre_partner(section.scheme, at)]) <= 1 for at, n in enumerate(counts)
    )


def write_preference(
    shelf: Shelf, trials: Sequence[Trial], gpt2: Path, folder: Path, pairs: int
) -> Path:
    """Our first songs, unpicked, each beside GPT-2's in its genre, with no titles or headings."""
    if pairs > len(trials):
        raise UserError(f"{pairs} pairs need as many songs: raise --each, or lower --pairs.")
    ours = [trial.song for trial in trials[:pairs]]
    orders = [SongOrder(genres=song.genres) for song in ours]
    rival = Genreator(gpt2, shelf.options)
    theirs = [
        song
        for first in range(0, pairs, _AT_ONCE)
        for song in rival.write(orders[first : first + _AT_ONCE], first, swearing=False)
    ]
    sides = random.Random(0).sample(["A", "B"] * pairs, pairs)
    items = []
    for own, other, side in zip(ours, theirs, sides, strict=True):
        first, second = (own, other) if side == "A" else (other, own)
        question = f"Genre: {own.genres[0].label}. SONG A: {_bare(first)} SONG B: {_bare(second)}"
        items.append(Item(question, ("A", "B"), {"ours": side}))
    return write_sheet(folder, _SHEET, _TASK, items)


def _bare(song: Song) -> str:
    return " // ".join(" / ".join(section.texts) for section in song.sung)


def read_preference(folder: Path) -> str:
    return share([answer == item.key["ours"] for item, answer in read_answers(folder, _SHEET)])
