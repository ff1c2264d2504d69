"""Tunes the lyricist's adapter further, on whole songs."""

import logging
import random
import zlib
from collections.abc import Sequence
from pathlib import Path

from jamline.models.moods import Mood
from jamline.models.songs.rhymes import Rhymebook
from jamline.models.songs.song import Song
from jamline.models.writing.lexicon import Lexicon
from jamline.training.lyrics.descent import Schedule
from jamline.training.lyrics.packing import pack_passages
from jamline.training.lyrics.tuning import Tuner
from jamline.training.songs import passages
from jamline.training.songs.collection import GradedSong

log = logging.getLogger(__name__)

RATE = 7e-4

_ROWS, _ROW_LENGTH = 2, 384


def train_adapter(
    songs: Sequence[Song],
    graded: Sequence[GradedSong],
    lexicon: Lexicon,
    base: Path,
    start: Path,
    result: Path,
    epochs: int = 1,
    rate: float = RATE,
) -> None:
    rng = random.Random(0)
    tuner = Tuner(base, start)
    books = {mood: Rhymebook(lexicon, mood) for mood in Mood}
    judged = [each for song in graded for each in passages.judged(song, books[song.mood])]
    batches = []
    for epoch in range(epochs):
        sung = [each for song in songs for each in passages.imitated(song, books[song.mood], rng)]
        mixed = sung + judged[epoch::epochs]  # a grade that is seen twice is learned by heart
        batches += pack_passages(mixed, tuner.tokenizer, rng, _ROWS, _ROW_LENGTH)
    log.info("Training on %d songs, in %d steps", len(songs), len(batches))
    # Named for the run, so that one on other songs never resumes from it.
    run = zlib.crc32(repr((songs, graded, start, epochs, rate)).encode())
    checkpoint = result.with_name(f"{result.stem}-{run:08x}.checkpoint")
    tuner.fit(batches, Schedule(rate), checkpoint)
    tuner.save(result)
