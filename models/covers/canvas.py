"""A square to draw on, measured from 0 to 1000. It is drawn double size, to smooth its edges."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from jamline.models.covers.palettes import Colour

SIZE = 1400  # pixels: the least that music shops accept
FULL = 2 * SIZE
SCALE = FULL / 1000

Points = Iterable[Sequence[float]]


class Canvas:
    def __init__(self, ground: Colour | Image.Image) -> None:
        if isinstance(ground, Image.Image):
            self.image = ground.resize((FULL, FULL), Image.Resampling.BILINEAR)
        else:
            self.image = Image.new("RGB", (FULL, FULL), ground)
        self.draw = ImageDraw.Draw(self.image)
        self.lettering = Image.new("RGBA", (SIZE, SIZE))  # apart, so that a blur can spare it

    def box(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        self.draw.rectangle([SCALE * side for side in (left, top, right, bottom)], colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self.draw.circle((SCALE * x, SCALE * y), SCALE * radius, colour)

    def shape(self, points: Points, colour: Colour) -> None:
        self.draw.polygon(_scaled(points), colour)

    def stroke(self, points: Points, width: float, colour: Colour) -> None:
        self.draw.line(_scaled(points), colour, round(SCALE * width))

    def band(
        self,
        x: float,
        y: float,
        radii: tuple[float, float],
        turn: tuple[float, float],
        colour: Colour,
    ) -> None:
        """Part of a ring. `turn` is in degrees, clockwise from three o'clock."""
        angles = np.radians(np.linspace(*turn, 160))
        rim = np.stack([np.cos(angles), np.sin(angles)], -1)
        self.shape(
            np.concatenate([rim * radii[0], rim[::-1] * radii[1]]) + np.array([x, y]), colour
        )

    def finished(self, treat: Callable[[Image.Image], Image.Image] | None = None) -> Image.Image:
        """`treat` changes the picture before the lettering goes on."""
        image = self.image.reduce(2)
        image = treat(image) if treat else image
        image.paste(self.lettering, mask=self.lettering)
        return image


def picture(colours: NDArray[np.floating]) -> Image.Image:
    return Image.fromarray(colours.clip(0, 255).astype(np.uint8))


def _scaled(points: Points) -> list[float]:
    return [SCALE * float(part) for point in points for part in point]
