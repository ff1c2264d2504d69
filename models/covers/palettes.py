"""Each mood's colours."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from jamline.models.moods import Mood

Colour = tuple[int, int, int]

# From darkest to lightest, then an accent. The key chooses between a mood's two.
_PALETTES = {
    Mood.EUPHORIC: (
        "1d0b4b 7a1fd1 ff3d8b ff9f45 fff4d6 ffe12e",
        "08205c 1657f0 ff5fa2 ffb38a fff7e8 ffd400",
    ),
    Mood.PLAYFUL: (
        "16263f 0f8b8d f2643c f9b4ab fdf3dc ffc233",
        "24184a 3f5bd9 2fbf9b ffc9d6 fff8e7 ff6b3d",
    ),
    Mood.DEFIANT: (
        "121014 1f3a93 e02f1f f2a71b f4ecd8 ff4a1c",
        "101418 3b2a6b d91e5b ff8552 f5efe0 ffd21f",
    ),
    Mood.FURIOUS: (
        "0b0708 4d0a10 c8121c ff5a1f f2e6d4 ff2a1a",
        "0a0a0a 332b2b a3140f e8a013 efe9dc f2330d",
    ),
    Mood.ANXIOUS: (
        "0d1412 22403b 5c8a6e b9c98a eceedb e3f52a",
        "14101f 3a2d5c 7d6b9e c9b8a8 efebe0 ff5c39",
    ),
    Mood.BROODING: (
        "090d14 152a3a 2f5560 8a9a8c e4dcc8 d9822b",
        "100a12 2e1730 63304a a8756a e8dccb cf3f2e",
    ),
    Mood.GRIEVING: (
        "0d0f14 262d3d 525e75 9aa3b2 e9e7e2 b8453c",
        "111312 2c3532 5d6b66 a7aea5 ebe8df c9a45c",
    ),
    Mood.LONELY: (
        "070d24 14295a 35609a 93b4cf e8eef0 ffc65c",
        "0a171c 143c47 3f7580 a3c2c0 eef0e8 f58a5e",
    ),
    Mood.WISTFUL: (
        "22203a 54466b b06f7a e8ad8c f8ecd6 e86a45",
        "1e2c33 41666a 9a9a78 e0b983 f6ecd7 cf5b34",
    ),
    Mood.DREAMY: (
        "1c1a4a 5450a8 a58ae0 f7bdd6 fdf3ec ffdd99",
        "12304a 3a7ca8 86c5d1 e3cdee fbf6ee ff9fb0",
    ),
    Mood.TENDER: (
        "3a1c26 8c3b4a dd7b6e f5bfa3 fdf1e3 f0a03c",
        "26302a 5c7561 d1917c f0c9b0 fbf3e6 d9534a",
    ),
    Mood.HOPEFUL: (
        "0f2b3d 1b6f80 5cb8a5 f7d58b fff8e6 ff7f47",
        "15301f 2f7a4f 9cc25f f5e08c fffbea ff9a2e",
    ),
}


@dataclass(frozen=True, slots=True)
class Palette:
    ramp: tuple[Colour, ...]
    accent: Colour

    @classmethod
    def of(cls, mood: Mood, variant: int) -> "Palette":
        codes = _PALETTES[mood][variant % len(_PALETTES[mood])].split()
        *ramp, accent = (ImageColor.getrgb(f"#{code}")[:3] for code in codes)
        return cls(tuple(ramp), accent)

    @property
    def dark(self) -> Colour:
        return self.ramp[0]

    @property
    def light(self) -> Colour:
        return self.ramp[-1]

    def shades(self, levels: ArrayLike) -> NDArray[np.float32]:
        """The colours at levels from 0, the darkest, to 1."""
        stops, fine = np.linspace(0, 1, len(self.ramp)), np.linspace(0, 1, 1024)
        table = np.stack([np.interp(fine, stops, each) for each in np.array(self.ramp).T], -1)
        rows = (np.clip(levels, 0, 1) * 1023).astype(int)
        colours: NDArray[np.float32] = table.astype(np.float32)[rows]
        return colours

    def shade(self, level: float) -> Colour:
        red, green, blue = map(int, self.shades(level))
        return red, green, blue


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue
