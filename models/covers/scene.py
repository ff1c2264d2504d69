"""A jam, as the numbers that a design draws from."""

import zlib
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from jamline.models.covers.order import CoverOrder
from jamline.models.covers.palettes import Palette

Curve = NDArray[np.float64]

_FIFTHS = {name: step for step, name in enumerate("FCGDAEB", -1)}
_IMAGINED_MOMENTS = 9
_LONGEST_BYLINE = 60
_LEAST_RANGE = 0.08  # a steadier jam than this is drawn as steady


class Scene:
    def __init__(self, order: CoverOrder) -> None:
        self.order = order
        self.rng = np.random.default_rng([order.seed, zlib.crc32(order.summary.encode())])
        valence, arousal = order.mood.place
        self.energy = (arousal + 1) / 2
        self.bpm = min(max(order.bpm or 70 + 80 * self.energy, 40), 220)
        self.is_minor = "minor" in order.key if order.key else valence < 0
        self.hour = _place_among_fifths(order.key) if order.key else int(self.rng.integers(12))
        self.palette = Palette.of(order.mood, self.hour)
        imagined = self.rng.uniform(size=(_IMAGINED_MOMENTS, 2))
        self._moments = np.array(order.moments) if len(order.moments) > 2 else imagined

    def brightness(self, count: int) -> Curve:
        """Valence through the jam, from 0 at its lowest to 1 at its highest."""
        return self._course(0, count)

    def swell(self, count: int) -> Curve:
        """Arousal, likewise."""
        return self._course(1, count)

    def _course(self, column: int, count: int) -> Curve:
        values = self._moments[:, column]
        middle = (values.max() + values.min()) / 2
        return _eased(0.5 + (values - middle) / max(np.ptp(values), _LEAST_RANGE), count)

    def ripple(self, count: int, bumps: float) -> Curve:
        """Smooth noise from -1 to 1, with about so many bumps."""
        return _eased(self.rng.uniform(-1, 1, max(2, round(2 * bumps))), count)

    def clouds(self, size: int, cells: int) -> NDArray[np.float32]:
        """A square of smooth noise, from about -1 to 1."""
        coarse = Image.fromarray(self.rng.uniform(-1, 1, (cells, cells)).astype(np.float32))
        return np.asarray(coarse.resize((size, size), Image.Resampling.BICUBIC))

    @property
    def facts(self) -> str:
        """What was really heard, for the small print."""
        bpm = self.order.bpm and f"{self.order.bpm:.0f} bpm"
        return "  ·  ".join(str(part) for part in (self.order.key, bpm) if part)

    @property
    def byline(self) -> str:
        """The band's name; without one, the song in a line, if that adds to the title."""
        summary, title = self.order.summary, self.order.title
        adds = len(summary) <= _LONGEST_BYLINE and title.casefold() not in summary.casefold()
        return self.order.artist or summary * adds


def _place_among_fifths(key: str) -> int:
    accidental = {"#": 7, "b": -7}.get(key[1:2], 0)
    return (_FIFTHS.get(key[0], 0) + accidental) % 12


def smoothed(course: Curve, reach: int, edges: Literal["edge", "wrap"] = "edge") -> Curve:
    window = np.hanning(2 * reach + 1) / reach
    return np.convolve(np.pad(course, reach, edges), window, "valid")


def _eased(values: Curve, count: int) -> Curve:
    places = np.linspace(0, len(values) - 1, count)
    part = places % 1
    return np.interp(places // 1 + part * part * (3 - 2 * part), np.arange(len(values)), values)
