"""Composes short pieces. A seed fixes a piece, which can then be played in any key or tempo."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

DRUMS = 128  # in place of a General MIDI program
_KICK, _SNARE, _HAT, _CRASH, _RIDE, _TOMS = 36, 38, 42, 49, 51, (43, 45, 48)
_MAJOR, _MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
# Scale degrees, from 1. Those that a major key and its relative minor share are here too.
_PROGRESSIONS = (
    "1451", "1451", "1415", "1564", "1645", "1625", "1251", "1454", "1144", "1445", "1465",
    "1637", "1767", "1471", "1641", "1345", "1541", "1651", "4151", "2511", "4511", "11411541",
    "15634145", "14151451", "16451451",
)  # fmt: skip


class Style(StrEnum):
    SOLO = "solo"  # chords and a tune on one instrument
    TUNE = "tune"  # one note at a time
    BAND = "band"
    METAL = "metal"
    DRUMS = "drums"  # no key
    FREE = "free"  # no pulse
    ATONAL = "atonal"  # neither


class Note(NamedTuple):
    player: int
    start: float  # in beats
    length: float
    pitch: int
    velocity: int


@dataclass(frozen=True, slots=True)
class Piece:
    seed: int
    style: Style
    program: int  # General MIDI, from 0
    tonic: int  # 0 is C
    minor: bool
    bpm: float


class _Bar(NamedTuple):
    start: int
    beats: int
    degree: int  # of its chord, from 0
    scale: tuple[int, ...]  # in semitones above C

    def pitch(self, step: int, octave: int) -> int:
        """The note `step` scale steps above the chord's root."""
        above, degree = divmod(self.degree + step, 7)
        return 12 * (octave + above + 1) + self.scale[degree]


_Part = Callable[[list[_Bar], random.Random, Style], Iterator[Note]]


def programs(piece: Piece) -> list[int]:
    """Each player's instrument: chords, tune, bass, drums."""
    return [piece.program, piece.program, 32 + piece.seed % 3, DRUMS]


def compose(piece: Piece, seconds: float) -> list[Note]:
    rng = random.Random(piece.seed)
    company: list[list[_Part]] = [[_drums], [_drums, _tune], [_drums], [_tune]]
    ensembles: dict[Style, list[_Part]] = {
        Style.SOLO: [_chords] if rng.choice([True, False, False]) else [_chords, _tune],
        Style.TUNE: [rng.choice([_tune, _tune, _bass])],
        Style.BAND: [_chords, _bass, *rng.choice(company)],
        Style.METAL: [_riff, _bass, _drums],
        Style.DRUMS: [_drums],
    }
    parts = ensembles.get(piece.style, [_free])
    bars = list(_bars(piece, seconds * piece.bpm / 60, random.Random(rng.random())))
    notes = [
        note for part in parts for note in part(bars, random.Random(rng.random()), piece.style)
    ]
    looseness = rng.choice([0, 0.005, 0.015]) * piece.bpm / 60
    return [note._replace(start=max(0, note.start + rng.gauss(0, looseness))) for note in notes]


def _bars(piece: Piece, beats: float, rng: random.Random) -> Iterator[_Bar]:
    metre = 3 if rng.random() < 0.12 and piece.style is not Style.METAL else 4
    degrees = [int(degree) - 1 for degree in rng.choice(_PROGRESSIONS)]
    if rng.random() < 0.2:
        degrees = [0, *rng.choices([0, 1, 2, 3, 3, 4, 4, 5], k=rng.choice([3, 7]))]
    leading = rng.random() < 0.5
    for index, start in enumerate(range(0, int(beats) + 1, metre)):
        degree = degrees[index % len(degrees)]
        scale = list(_MINOR if piece.minor else _MAJOR)
        if piece.minor and degree == 4 and leading:
            scale[6] = 11
        if not piece.minor and degree == 6:
            degree = 4  # a major song seldom rests on its diminished chord
        tonic = (piece.tonic + 5) % 12 - 5
        yield _Bar(start, metre, degree, tuple(tonic + step for step in scale))


def _grid(bar: _Bar, step: float) -> Iterator[tuple[int, float]]:
    return ((index, bar.start + index * step) for index in range(round(bar.beats / step)))


def _accent(time: float, bar: _Bar, strength: int) -> int:
    return 72 + strength * ((time % 1 == 0) + (time == bar.start))


def _chords(bars: list[_Bar], rng: random.Random, _: Style) -> Iterator[Note]:
    manner = rng.choice(["block", "block", "broken", "broken", "strum", "held"])
    step = {"block": 1, "broken": rng.choice([0.5, 0.5, 0.5, 1]), "strum": 0.5, "held": 2}[manner]
    order = rng.choice(
        [(0, 2, 4, 7), (0, 4, 2, 4), (0, 2, 4, 2), (0, 4, 7, 9), (0, 4, 7, 4, 9, 7, 4, 2)]
    )
    voicing = rng.choice([(0, 2, 4), (0, 2, 4), (2, 4, 7), (0, 4, 7, 9), (0, 2, 4, 6)])
    strums = rng.choice(["x.xx.xxx", "xxxxxxxx", "x.x.xxx.", "x.xxx.xx"])
    octave, ring, strength = rng.choice([3, 4]), rng.uniform(0.6, 1), rng.choice([0, 8, 14])
    low = rng.choice([0, 1, 2, 4])
    for bar in bars:
        for index, time in _grid(bar, min(step, bar.beats) if bar.beats == 4 else min(step, 1)):
            if manner == "strum" and strums[index] == ".":
                continue
            steps = [order[index % len(order)]] if manner == "broken" else voicing
            for place, above in enumerate(steps):
                start = time + 0.015 * place * (manner == "strum")
                yield Note(
                    0, start, step * ring, bar.pitch(above, octave), _accent(time, bar, strength)
                )
        for time in range(0, bar.beats, low) if low else ():
            yield Note(
                0, bar.start + time, min(low, bar.beats - time) * 0.95, bar.pitch(0, octave - 1), 80
            )


def _tune(bars: list[_Bar], rng: random.Random, _: Style) -> Iterator[Note]:
    lengths = rng.choice(
        [(1,), (0.5,), (1, 1, 0.5, 2), (1, 0.5, 0.5), (1, 1, 1.5, 0.5), (1, 0.5, 0.25)]
    )
    octave, ring = rng.choice([4, 4, 5]), rng.uniform(0.7, 1)
    for bar in bars:
        time, step = 0.0, 0
        while time < bar.beats:
            length = rng.choice(lengths)
            on_chord = time % 2 == 0 or rng.random() < 0.3
            step = rng.choice([0, 0, 2, 4]) if on_chord else step + rng.choice([-1, 1])
            for _beat in range(max(1, int(1 / length))):  # short notes fill a whole beat
                length = min(length, bar.beats - time)
                if length > 0:
                    pitch = bar.pitch(step - 7 * (bar.degree > 4), octave)
                    yield Note(1, bar.start + time, length * ring, pitch, rng.randint(78, 100))
                time += length
                step += rng.choice([-1, 1, 2, -2])


def _bass(bars: list[_Bar], rng: random.Random, style: Style) -> Iterator[Note]:
    step = 0.5 if style is Style.METAL else rng.choice([0.5, 1, 1, 1, 2])
    walk = (
        (0,)
        if style is Style.METAL
        else rng.choice([(0,), (0,), (0, 4), (0, 2, 4, 2), (0, 0, 4, 7)])
    )
    for bar in bars:
        for index, time in _grid(bar, step if bar.beats == 4 else 1):
            pitch = bar.pitch(walk[index % len(walk)] - 7 * (bar.degree > 3), 2)
            yield Note(2, time, step * 0.85, pitch, _accent(time, bar, 8) + 10)


def _riff(bars: list[_Bar], rng: random.Random, _: Style) -> Iterator[Note]:
    chugs = rng.choice(["x.x.x.x.", "x.xxx.xx", "xxxxxxxx", "x...x.x.", "x.....x."])
    moves = [rng.choice([0, 0, 0, 0, 0, 1, 2, -1]) for _ in range(16)]
    for bar in bars:
        for index, time in _grid(bar, 0.25):
            if chugs[index % 8] == "x":
                root = bar.pitch(moves[index] * (index > 3) - 7 * (bar.degree > 3), 3)
                length = (chugs * 2).index("x", index % 8 + 1) - index % 8
                for above in (0, 7, 12):
                    yield Note(0, time, length * 0.23, root + above, _accent(time, bar, 12) + 15)


def _drums(bars: list[_Bar], rng: random.Random, style: Style) -> Iterator[Note]:
    kicks = [
        "x.......x.......",
        "x.......x.x.....",
        "x...x...x...x...",
        "x.....x.x.......",
        "x.....x...x.....",
    ]
    kick = rng.choice(kicks + ["x.x.x.x.x.x.x.x.", "x" * 16] * 3 * (style is Style.METAL))
    every = rng.choice([2, 2, 2, 2, 4, 4, 1])
    cymbal, loudness = rng.choice([_HAT, _HAT, _RIDE]), rng.randint(80, 120)
    for number, bar in enumerate(bars):
        fill = number % 4 == 3 and rng.random() < 0.4
        for index, time in _grid(bar, 0.25):
            hits = {
                _KICK: kick[index] == "x",
                _SNARE: index % 8 == 4,
                cymbal: index % every == 0,
                _CRASH: index == 0 and number % 4 == 0,
                _TOMS[index % 3]: fill and index >= 12,
            }
            for drum in (drum for drum, hit in hits.items() if hit):
                yield Note(
                    3, time, 0.2, drum, loudness - 25 * (drum == cymbal) - 8 * (index % 4 > 0)
                )


def _free(bars: list[_Bar], rng: random.Random, style: Style) -> Iterator[Note]:
    gap, size = rng.choice([0.7, 1.5, 4, 10, 100]), rng.choice([1, 3, 3])
    if style is Style.ATONAL:
        gap = min(gap, 1)
    time = 0.0
    while time < bars[-1].start + 4:
        bar, length = bars[int(time // 8)], 0.15 + gap * rng.gammavariate(1.5, 0.7)
        lead = rng.choice([0, 0, 2, 4, 1, 7]) * (size == 1)
        for step in (0, 2, 4)[:size]:
            pitch = (
                rng.randint(45, 80)
                if style is Style.ATONAL
                else bar.pitch(lead + step, 3 + bar.beats % 2)
            )
            yield Note(0, time, length, pitch, rng.randint(60, 95))
        time += length
