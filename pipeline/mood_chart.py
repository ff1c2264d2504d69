"""A jam's mood over time, as a picture: height is energy, colour is mood, pins are lines."""

import io
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from jamline.models.moods import Mood
from jamline.pipeline.store import Clip
from jamline.pipeline.times import clock

Colour = tuple[int, int, int]

_SIZE = (1100, 440)
_FINE = 2  # drawn larger and then shrunk, which smooths the edges
_WIDTH, _HEIGHT = (side * _FINE for side in _SIZE)
_LEFT, _RIGHT, _TOP, _FLOOR = 190, _WIDTH - 100, 170, _HEIGHT - 170
_PAPER, _RULE, _FAINT, _INK = (24, 25, 30), (48, 50, 58), (150, 154, 166), (244, 244, 248)
_PIN_RADIUS = 32
COLOURS: dict[Mood, Colour] = {
    Mood.EUPHORIC: (255, 205, 60),
    Mood.PLAYFUL: (255, 150, 90),
    Mood.DEFIANT: (255, 110, 70),
    Mood.FURIOUS: (238, 62, 80),
    Mood.ANXIOUS: (214, 92, 190),
    Mood.BROODING: (150, 112, 230),
    Mood.GRIEVING: (108, 122, 226),
    Mood.LONELY: (88, 150, 226),
    Mood.WISTFUL: (96, 190, 222),
    Mood.DREAMY: (120, 220, 206),
    Mood.TENDER: (250, 160, 186),
    Mood.HOPEFUL: (160, 220, 120),
}


def draw_mood_chart(
    clips: Sequence[Clip], pins: Mapping[str, float], dots: Sequence[float]
) -> bytes:
    """A PNG, up to the last clip of music. `pins` are moments with a label; `dots` have none."""
    chart = _Chart(clips)
    chart.draw_axes()
    chart.draw_music()
    chart.name_moods()
    chart.mark(pins, dots)
    file = io.BytesIO()
    chart.image.reduce(_FINE).save(file, "PNG")
    return file.getvalue()


class _Chart:
    def __init__(self, clips: Sequence[Clip]) -> None:
        self.image = Image.new("RGB", (_WIDTH, _HEIGHT), _PAPER)
        self._pen = ImageDraw.Draw(self.image)
        self._font = ImageFont.load_default(44)
        self._seconds = max(clip.start + clip.seconds for clip in clips if clip.heard.mood)
        self._moods = np.full(_WIDTH, -1)  # for each column of pixels; -1 where there is no music
        self._tops = np.full(_WIDTH, float(_FLOOR))
        for clip in clips:
            if clip.heard.mood and clip.heard.arousal is not None:
                columns = slice(self._x(clip.start), self._x(clip.start + clip.seconds) + 1)
                self._moods[columns] = list(Mood).index(clip.heard.mood)
                self._tops[columns] = np.interp(clip.heard.arousal, (-1, 1), (_FLOOR - 60, _TOP))
        self._blur = int(np.clip(self._x(10) - _LEFT, 24, 240))  # about one clip
        self._tops = np.where(self._moods >= 0, self._smoothed(self._tops), _FLOOR)

    def draw_axes(self) -> None:
        for word, y in (("wild", _TOP), ("calm", _FLOOR - 60)):
            self._pen.line((_LEFT, y, _RIGHT, y), _RULE, 2)
            self._pen.text((_LEFT - 28, y), word, _FAINT, self._font, "rm")
        self._pen.line((_LEFT, _FLOOR, _RIGHT, _FLOOR), _RULE, 4)
        steps = (10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200)
        step = next((s for s in steps if self._seconds / s <= 8), int(self._seconds // 8))
        for at in range(0, int(self._seconds) + 1, step):
            self._pen.text((self._x(at), _HEIGHT - 50), clock(at), _FAINT, self._font, "mm")

    def draw_music(self) -> None:
        wanted = np.array([COLOURS[mood] for mood in Mood])[self._moods]
        colours = np.stack([self._smoothed(channel) for channel in wanted.T], axis=-1)
        depth = np.arange(_HEIGHT, dtype=np.float32)[:, None] - self._tops.astype(np.float32)
        opacity = np.interp(depth, (-1, 0, 7, 9, _FLOOR - _TOP), (0, 255, 255, 190, 70))
        opacity[_FLOOR:] = opacity[:, self._moods < 0] = 0
        paint = Image.fromarray(colours.astype(np.uint8)[None]).resize(self.image.size)
        self.image.paste(paint, mask=Image.fromarray(opacity.astype(np.uint8)))

    def name_moods(self) -> None:
        """The longest stretches are named first, and a name that would collide is left out."""
        runs = [
            (list(columns), list(Mood)[index])
            for index, columns in itertools.groupby(range(_WIDTH), self._moods.__getitem__)
            if index >= 0
        ]
        taken = np.zeros(_WIDTH, bool)
        for columns, mood in sorted(runs, key=lambda run: -len(run[0])):
            half = int(self._font.getlength(mood) / 2) + 20
            middle = min(columns[len(columns) // 2], _WIDTH - half)
            if not taken[middle - half : middle + half].any():
                taken[middle - half : middle + half] = True
                self._pen.text((middle, _FLOOR + 46), mood, COLOURS[mood], self._font, "mm")

    def mark(self, pins: Mapping[str, float], dots: Sequence[float]) -> None:
        for at in (*dots, *pins.values()):
            self._pen.circle(self._on_curve(at), 11, _INK, _PAPER, 3)
        gap, y = 2 * _PIN_RADIUS + 10, _TOP - 90
        previous = -gap
        for order, (label, at) in enumerate(sorted(pins.items(), key=lambda pin: pin[1])):
            foot = self._on_curve(at)
            x = previous = min(max(foot[0], previous + gap), _WIDTH - gap * (len(pins) - order))
            self._pen.line((x, y, *foot), _INK, 3)
            self._pen.circle((x, y), _PIN_RADIUS, _INK)
            self._pen.text((x, y), label, _PAPER, self._font, "mm", stroke_width=1)

    def _x(self, seconds: float) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * min(seconds / self._seconds, 1))

    def _on_curve(self, seconds: float) -> tuple[int, int]:
        return self._x(seconds), round(self._tops[self._x(seconds)])

    def _smoothed(self, values: np.ndarray) -> np.ndarray:
        """Averaged over nearby music, so that a pause does not drag its edges down."""
        window, music = np.hanning(2 * self._blur + 1), self._moods >= 0
        weight = np.convolve(music, window, "same")
        smoothed: np.ndarray = np.convolve(values * music, window, "same") / np.maximum(
            weight, 1e-9
        )
        return smoothed
