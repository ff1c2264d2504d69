"""Tunes the lyricist's adapter further, on whole songs."""

import logging
import random
import zlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from jamline.models import prosody
from jamline.models.lyricist.prompts import LINE_END
from jamline.models.moods import Mood
from jamline.models.songs import script
from jamline.models.songs.rhymes import Ending, Rhymebook
from jamline.models.songs.schemes import scheme_of
from jamline.models.songs.song import Kind, Section, Song
from jamline.models.writing.lexicon import Lexicon
from jamline.training.corpus import GradedLine, graded_lines
from jamline.training.lyrics.descent import Schedule
from jamline.training.lyrics.packing import Batch, Example, pack_after
from jamline.training.lyrics.tuning import Tuner

log = logging.getLogger(__name__)

RATE = 7e-4

_ROWS, _ROW_LENGTH = 2, 320
_TITLE_FIRST, _CHORUS_FIRST = 0.65, 0.5  # the shares of songs laid out so
_LONGEST_SECTION = 6  # a longer one is learned four lines at a time
_MOST_SECTIONS = 5  # in a row


def train_adapter(
    songs: Sequence[Song],
    lexicon: Lexicon,
    base: Path,
    start: Path,
    result: Path,
    epochs: int = 1,
    rate: float = RATE,
) -> None:
    rng = random.Random(0)
    tuner = Tuner(base, start)
    batches = [
        batch for _ in range(epochs) for batch in batches_of(songs, lexicon, tuner.tokenizer, rng)
    ]
    log.info("Training on %d songs, in %d steps", len(songs), len(batches))
    # Named for the run, so that one on other songs never resumes from it.
    run = zlib.crc32(repr((songs, start, epochs, rate)).encode())
    checkpoint = result.with_name(f"{result.stem}-{run:08x}.checkpoint")
    tuner.fit(batches, Schedule(rate, final_share=0.05), checkpoint, judging=0.3)
    tuner.save(result)


def batches_of(
    songs: Sequence[Song], lexicon: Lexicon, tokenizer: Tokenizer, rng: random.Random
) -> list[Batch]:
    """A song a row. Graded lines fill the room left, so the judge learns to work inside a song."""
    graded = graded_lines()
    fillers = deque(map(_graded, rng.sample(graded, len(graded))))
    books = {mood: Rhymebook(lexicon, mood) for mood in Mood}
    passages = [pieces for song in songs for pieces in _passages(song, books[song.mood], rng)]
    rng.shuffle(passages)
    return pack_after(passages, fillers, tokenizer, _ROWS, _ROW_LENGTH)


def _graded(line: GradedLine) -> Example:
    hints = script.hints(prosody.syllables(line.text), Ending())
    return Example("", hints, line.text, imitate=0.0, scores=line.scores)


def _passages(song: Song, book: Rhymebook, rng: random.Random) -> list[list[str]]:
    sections = [part for section in song.sections for part in _parts(section)]
    if rng.random() < _CHORUS_FIRST:
        sections.sort(key=lambda section: section.kind is not Kind.CHORUS)
    passages = []
    for first in range(0, len(sections), _MOST_SECTIONS):
        titled = rng.random() < _TITLE_FIRST
        pieces = [script.heading(song.mood, song.genres), script.subject(song.title * titled)]
        for section in sections[first : first + _MOST_SECTIONS]:
            pieces += script.whole(section, song.genres[0], book)
        passages.append(
            [*pieces, script.END if titled else f"{script.TITLE} {song.title}{LINE_END}"]
        )
    return passages


def _parts(section: Section) -> list[Section]:
    size = 4 if len(section.lines) > _LONGEST_SECTION else _LONGEST_SECTION
    runs = (section.lines[first : first + size] for first in range(0, len(section.lines), size))
    return [
        Section(name=section.name, lines=run, scheme=scheme_of([line.text for line in run]))
        for run in runs
    ]
