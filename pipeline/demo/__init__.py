"""A piece for trying jamline without a recording: a slow lament, then a bright rock song."""

from collections.abc import Iterator

import numpy as np

from jamline.pipeline.audio import RATE
from jamline.pipeline.demo import instruments as play
from jamline.pipeline.demo.instruments import Wave

SECONDS = 50
LAMENT_BPM, ROCK_BPM = 72, 144
ROCK_STARTS = 20

Note = tuple[float, float, Wave]  # the beat it starts on, how loud it is, its sound

# Chords and tunes are MIDI pitches. A tune's notes are (pitch, beats); pitch 0 is a rest.
_AM, _DM, _F, _E = (45, 52, 57, 60), (38, 50, 57, 65), (41, 48, 57, 60), (40, 52, 56, 59)
_LAMENT = (_AM, _DM, _AM, _F, _DM, _E)
_LAMENT_TUNE = (
    *((0, 1), (76, 1), (74, 0.5), (72, 1.5), (74, 2), (72, 1), (69, 1), (72, 1.5), (71, 0.5)),
    *((69, 2), (0, 1), (72, 1), (71, 0.5), (69, 1.5), (65, 2), (69, 1), (74, 1), (71, 2), (68, 2)),
)
_C, _G, _F_MAJOR = (48, 52, 55, 60, 64), (43, 50, 55, 59, 67), (41, 48, 53, 57, 65)
_ROCK = (_C, _G, _F_MAJOR, _G, _C, _F_MAJOR, _G, _C) * 2
_ROCK_TUNE = (
    *((72, 0.5), (76, 0.5), (79, 1), (79, 0.5), (81, 0.5), (79, 1), (74, 0.5), (79, 1), (74, 0.5)),
    *((71, 1), (74, 1), (72, 0.5), (77, 0.5), (81, 1), (81, 0.5), (79, 0.5), (77, 1), (79, 3)),
    *((0, 1), (84, 1), (79, 0.5), (76, 1), (79, 1.5), (81, 1), (77, 0.5), (72, 1), (77, 1.5)),
    *((79, 0.5), (81, 0.5), (83, 1), (86, 1), (83, 1), (84, 3), (0, 1)),
) * 2


def render() -> bytes:
    rng = np.random.default_rng(0)
    lament = play.room(_track(_lament(), LAMENT_BPM, 0, rng), seconds=2.2, wet=0.5)
    rock = play.room(_track(_rock(), ROCK_BPM, ROCK_STARTS, rng), seconds=0.7, wet=0.2)
    mix = np.tanh(0.07 * lament / lament.std() * 0.63 + 0.22 * rock / rock.std() * 0.77)
    mix[-RATE:] *= np.linspace(1, 0, RATE)
    return bytes((30_000 * mix).astype(np.int16).tobytes())


def _track(notes: Iterator[Note], bpm: int, start: float, rng: np.random.Generator) -> Wave:
    track = np.zeros(SECONDS * RATE, np.float32)
    for beat, level, wave in notes:
        # Nobody plays dead on the beat, or twice with the same weight.
        first = round((start + beat * 60 / bpm + rng.uniform(0, 0.008)) * RATE)
        span = track[first : first + len(wave)]
        span += level * rng.uniform(0.85, 1.1) * wave[: len(span)]
    return track


def _tune(notes: tuple[tuple[int, float], ...]) -> Iterator[tuple[float, int, float]]:
    beat = 0.0
    for pitch, beats in notes:
        if pitch:
            yield beat, pitch, beats
        beat += beats


def _lament() -> Iterator[Note]:
    for bar, chord in enumerate(_LAMENT):
        yield 4 * bar, 0.5, play.piano(chord[0], 3.6)
        for step, string in enumerate((0, 1, 2, 3, 1, 2, 3, 2)):
            yield 4 * bar + step / 2, 0.3, play.guitar(chord[string], 1.6, brightness=0.15)
    for beat, pitch, beats in _tune(_LAMENT_TUNE):
        yield beat, 0.55, play.piano(pitch, beats * 60 / LAMENT_BPM + 0.5)


def _rock() -> Iterator[Note]:
    for bar, chord in enumerate(_ROCK):
        yield from _drums(bar)
        for step in range(8):
            beat = 4 * bar + step / 2
            yield beat, 0.5, play.bass(chord[0] - 12 * (step % 4 != 3), 0.2)
            yield beat, (0.3 if step in (0, 3, 6) else 0.18), play.electric(chord, 0.24)
        for offbeat in (0.5, 1.5, 2.5, 3.5):
            for pitch in chord[2:]:
                yield 4 * bar + offbeat, 0.2, play.piano(pitch + 12, 0.25)
    for beat, pitch, beats in _tune(_ROCK_TUNE):
        yield beat, 0.22, play.electric((pitch,), beats * 60 / ROCK_BPM)
        yield beat, 0.4, play.piano(pitch, beats * 60 / ROCK_BPM + 0.1)
    end = 4 * len(_ROCK)
    yield from ((end, 0.9, play.kick()), (end, 0.4, play.cymbal(1.2)))
    yield from ((end, 0.4, play.electric(_C, 3.2)), (end, 0.5, play.bass(36, 3)))


def _drums(bar: int) -> Iterator[Note]:
    fill = (3.25, 3.5, 3.75) if bar % 4 == 3 else ()
    yield from ((4 * bar + beat, 0.9, play.kick()) for beat in (0, 1.5, 2))
    yield from ((4 * bar + beat, 0.6, play.snare()) for beat in (1, 3, *fill))
    yield from ((4 * bar + step / 2, 0.2 - step % 2 / 14, play.cymbal(0.04)) for step in range(8))
    if bar % 4 == 0:
        yield 4 * bar, 0.25, play.cymbal(0.6)
