"""Finishes for a designed cover."""

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps

from jamline.models.covers.canvas import SIZE, Canvas
from jamline.models.covers.order import Effect
from jamline.models.covers.scene import Scene


def finish(canvas: Canvas, effect: Effect, scene: Scene) -> Image.Image:
    under_lettering = {Effect.HIGHLY_DETAILED: _engraved, Effect.BLURRED: _blurred}
    image = canvas.finished(under_lettering.get(effect))
    if effect is Effect.WORN:
        image = _worn(image, scene)
    elif effect is Effect.BLACK_AND_WHITE:
        image = ImageOps.autocontrast(image.convert("L"), 0.5).convert("RGB")
    # A little grain hides the steps in a gradient, and looks printed.
    grain = Image.fromarray(scene.rng.integers(0, 13, (SIZE, SIZE), np.uint8))
    return ImageChops.add(image, grain.convert("RGB"), offset=-6)


def _engraved(image: Image.Image) -> Image.Image:
    """Fine lines that bend with the picture's tones, as on a banknote."""
    tones = np.asarray(image.convert("L").filter(ImageFilter.GaussianBlur(9)), np.float32)
    y, x = np.mgrid[:SIZE, :SIZE].astype(np.float32)
    lines = 128 + 46 * np.sin((y + 0.35 * x) * 0.8 + tones * 0.09)
    hatching = Image.fromarray(lines.astype(np.uint8)).convert("RGB")
    return ImageChops.overlay(image.filter(ImageFilter.UnsharpMask(12, 50, 0)), hatching)


def _blurred(image: Image.Image) -> Image.Image:
    """As through a slow shutter."""
    smeared = image.filter(ImageFilter.GaussianBlur((46, 9)))
    return Image.blend(image.filter(ImageFilter.GaussianBlur(5)), smeared, 0.6)


def _worn(image: Image.Image, scene: Scene) -> Image.Image:
    """A sleeve rubbed pale at its edges, and round the record inside it."""
    y, x = np.mgrid[-1 : 1 : SIZE * 1j, -1 : 1 : SIZE * 1j].astype(np.float32)
    ring = np.exp(-(((np.hypot(x, y) - 0.9) / 0.035) ** 2))
    edge = np.exp((np.maximum(abs(x), abs(y)) - 1) / 0.012)
    rubbed = (0.5 * ring + edge) * (0.6 + 0.5 * scene.clouds(SIZE, 9)) + 0.02
    specks = 0.5 + 0.3 * scene.clouds(SIZE, 500) + 0.25 * scene.clouds(SIZE, 130)
    wear = 0.09 + 0.6 * (3 * (rubbed - specks) + 0.25).clip(0, 1)
    paper = Image.new("RGB", image.size, (236, 226, 205))
    return Image.composite(paper, image, Image.fromarray((255 * wear).astype(np.uint8)))
