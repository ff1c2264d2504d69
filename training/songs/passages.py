"""Lays out songs, and the graded lines that were offered within songs, for the adapter to learn."""

import random
from collections.abc import Iterator, Mapping, Sequence

from jamline.models.lyricist.prompts import LINE_END
from jamline.models.songs import script
from jamline.models.songs.rhymes import Rhymebook
from jamline.models.songs.schemes import scheme_of
from jamline.models.songs.song import Kind, Section, Song
from jamline.training.lyrics.packing import Example, Piece
from jamline.training.songs.collection import GradedSong, as_sections

_TITLE_FIRST, _CHORUS_FIRST = 0.65, 0.5  # the shares of songs laid out so
_LONGEST_SECTION = 6  # a longer one is learned four lines at a time
_MOST_SECTIONS = 5  # in a passage
_GRADED_PLACES = 2  # in a passage, so that their offers fit in a row
# How much an offer is imitated, by its score. Below 0, it is unlearned.
_IMITATION = (-0.4, -0.3, 0.0, 0.5, 1.0, 1.0)


def imitated(song: Song, book: Rhymebook, rng: random.Random) -> Iterator[list[Piece]]:
    sections = [part for section in song.sections for part in _parts(section)]
    if rng.random() < _CHORUS_FIRST:
        sections.sort(key=lambda section: section.kind is not Kind.CHORUS)
    for first in range(0, len(sections), _MOST_SECTIONS):
        titled = rng.random() < _TITLE_FIRST
        texts = [script.subject(song.title * titled)]
        for section in sections[first : first + _MOST_SECTIONS]:
            texts += script.whole(section, song.genres[0], book)
        texts.append(script.END if titled else f"{script.TITLE} {song.title}{LINE_END}")
        heading = Piece(script.heading(song.mood, song.genres))
        yield [heading, *(Piece(text, imitated=True) for text in texts)]


def judged(song: GradedSong, book: Rhymebook) -> Iterator[list[Piece]]:
    """A few places at a time, each after the lines that its grader saw."""
    head = [script.heading(song.mood, [song.genre]), script.subject(song.title)]
    scores, previous = iter(song.scores), list[str]()
    for section in as_sections(song):
        texts = script.whole(section, song.genre, book)
        offers = [_offers(next(scores)) for _ in section.lines]
        for first in range(0, len(offers), _GRADED_PLACES):
            places = range(len(offers))[first : first + _GRADED_PLACES]
            graded = {script.piece_of_line(place): offers[place] for place in places}
            if any(graded.values()):
                before = map(Piece, head if first else [*head, *previous])
                own = enumerate(texts[: max(graded) + 1])
                yield [*before, *(Piece(text, offers=graded.get(at, ())) for at, text in own)]
        previous = texts


def _offers(scores: Mapping[str, int]) -> Sequence[Example]:
    return [
        Example("", script.announcement(text), text, _IMITATION[score], range(score, score + 1))
        for text, score in scores.items()
    ]


def _parts(section: Section) -> list[Section]:
    size = 4 if len(section.lines) > _LONGEST_SECTION else _LONGEST_SECTION
    runs = (section.lines[first : first + size] for first in range(0, len(section.lines), size))
    return [
        Section(name=section.name, lines=run, scheme=scheme_of([line.text for line in run]))
        for run in runs
    ]
