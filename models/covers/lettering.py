"""Sets text as large as its box allows, in a face that has its letters."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Literal

from PIL import ImageDraw, ImageFont

from jamline.models.covers.canvas import SIZE, Canvas
from jamline.models.covers.palettes import Colour

FONTS = Path(__file__).parent / "fonts"

_SCALE = SIZE / 1000
_MEASURED_AT = 100  # pixels
# For scripts that ours lack: faces that Linux, Windows and macOS may have. Unifont has nearly all.
_INSTALLED = (
    *("NotoSansCJK-Bold.ttc", "NotoSansCJK-Regular.ttc", "DejaVuSans-Bold.ttf", "arialbd.ttf"),
    *("YuGothB.ttc", "msyhbd.ttc", "malgunbd.ttf", "Hiragino Sans GB.ttc", "Arial Unicode.ttf"),
)
_LAST_RESORT = "Unifont.woff"


class Face(StrEnum):
    SANS = "InterDisplay-SemiBold.otf"
    ROUND = "LeagueSpartan-Bold.otf"
    TALL = "BebasNeue-Bold.otf"
    SERIF = "EBGaramond12-Italic.otf"


_LEADING = {Face.SANS: 1.04, Face.ROUND: 1.0, Face.TALL: 0.86, Face.SERIF: 1.0}


@dataclass(frozen=True, slots=True)
class Block:
    """Text that has been fitted. Its height runs from its capitals' top to its last baseline."""

    rows: list[str]
    font: ImageFont.FreeTypeFont
    step: float
    width: float
    cap: float

    @property
    def height(self) -> float:
        return self.cap + self.step * (len(self.rows) - 1) if self.rows else 0

    def put(
        self,
        canvas: Canvas,
        x: float,
        top: float,
        colour: Colour,
        align: Literal["l", "m", "r"] = "l",
    ) -> float:
        """Returns where it ends."""
        for number, row in enumerate(self.rows):
            place = _SCALE * x, _SCALE * (top + self.cap + number * self.step)
            ImageDraw.Draw(canvas.lettering).text(place, row, colour, self.font, f"{align}s")
        return top + self.height


def fit(text: str, face: Face, width: float, height: float, largest: float) -> Block:
    file, text = _file_for(unicodedata.normalize("NFC", text), face)
    font = _font(file, _MEASURED_AT)
    is_chosen = file == str(FONTS / face)
    leading = _LEADING[face] if is_chosen else 1.15
    if any(unicodedata.combining(char) for char in unicodedata.normalize("NFD", text)):
        leading += 0.1  # room for accents
    cap = -font.getbbox("H" if is_chosen else f"H{text}", anchor="ls")[1] / _MEASURED_AT
    best: tuple[float, float, list[str]] = (0, 1, [])
    for rows, cut in _wrappings(text, font):
        widest = max(map(font.getlength, rows)) / _MEASURED_AT or 1
        size = min(largest, width / widest, height / (cap + leading * (len(rows) - 1)))
        # Another row, or a word cut in two, has to earn its place.
        best = max(best, (size * 0.93 ** len(rows) * (0.55 if cut else 1), size, rows))
    _, size, rows = best
    sized = _font(file, max(1, round(_SCALE * size)))
    widest = max(map(sized.getlength, rows), default=0) / _SCALE
    return Block(rows, sized, leading * size, widest, cap * size)


def small(text: str, width: float = 640) -> Block:
    """For names and facts."""
    return fit(text, Face.SANS, width, 20, 25)


def _wrappings(text: str, font: ImageFont.FreeTypeFont) -> Iterator[tuple[list[str], bool]]:
    """Rows at ever narrower measures, and whether words were cut to make them."""
    words = text.split()
    lengths = [font.getlength(word + " ") for word in words]
    seen: list[list[str]] = []
    for step in range(40 if words else 0):
        rows, room = [], 0.0
        for word, length in zip(words, lengths, strict=True):
            if length > room:
                rows.append("")
                room = sum(lengths) * 0.94**step + 1
            rows[-1] = f"{rows[-1]} {word}".strip()
            room -= length
        if rows not in seen:
            seen.append(rows)
            yield rows, False
    # Chinese and Japanese have no spaces, and may break anywhere.
    wide = any(unicodedata.east_asian_width(char) == "W" for char in text)
    if any(len(word) > (5 if wide else 20) for word in words):
        for count in range(2, 7):
            size = -(-len(text) // count)
            yield [text[at : at + size].strip() for at in range(0, len(text), size)], not wide


def _file_for(text: str, face: Face) -> tuple[str, str]:
    """The first face with all of a text's letters, and the text less any signs that it lacks."""
    letters = {char for char in text if char.isalnum()}
    for file in (str(FONTS / face), str(FONTS / Face.SANS), *_INSTALLED):
        with suppress(OSError):  # not installed
            if all(_has(file, char) for char in letters):
                break
    else:
        file = str(FONTS / _LAST_RESORT)
    return file, "".join(char for char in text if char == " " or _has(file, char))


@lru_cache(maxsize=4096)
def _has(file: str, char: str) -> bool:
    font = _font(file, 24, ImageFont.Layout.BASIC)
    return bytes(font.getmask(char)) != bytes(font.getmask("\U0010fffd"))  # the missing-letter box


@lru_cache(maxsize=32)
def _font(file: str, size: int, layout: ImageFont.Layout | None = None) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=layout)
