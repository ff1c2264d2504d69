"""Designs made of lines, shapes and type."""

import numpy as np

from jamline.models.covers.canvas import Canvas
from jamline.models.covers.lettering import Face, fit, small
from jamline.models.covers.palettes import Colour, mix
from jamline.models.covers.scene import Scene


def ridges(scene: Scene) -> Canvas:
    """A line a moment, from the back: as high as its energy, and further right when brighter."""
    palette, count = scene.palette, 46
    canvas = Canvas(palette.dark)
    across = np.linspace(0, 1000, 500)
    swells, brights = scene.swell(count), scene.brightness(count)
    grain = scene.ripple(500, scene.bpm / 9)
    for row, base in enumerate(np.linspace(215, 705, count)):
        grain = 0.8 * grain + 0.5 * scene.ripple(500, scene.bpm / 9)
        hill = np.exp(-(((across - 280 - 440 * brights[row]) / 190) ** 2))
        rise = (30 + 105 * swells[row]) * hill * (1 + (0.12 + 0.3 * scene.energy) * grain)
        line = np.stack([across, base - rise - 2 * grain], -1)
        canvas.shape([*line, (1000, base + 20), (0, base + 20)], palette.dark)
        colour = mix(palette.shade(0.45 + 0.5 * row / count), palette.accent, swells[row] ** 3)
        canvas.stroke(line, 2.6, colour)
    title = fit(scene.order.title, Face.SANS, 880, 135, 112)
    title.put(canvas, 60, 825 - title.height / 2, palette.light)
    small(scene.byline).put(canvas, 60, 935, palette.accent)
    small(scene.facts).put(canvas, 940, 935, palette.shade(0.7), "r")
    return canvas


def record(scene: Scene) -> Canvas:
    """A groove a moment, from the rim inwards, each running as far round as its energy."""
    palette, dark = scene.palette, scene.is_minor
    ground, ink = (palette.dark, palette.light) if dark else (palette.light, palette.dark)
    canvas = Canvas(ground)
    count, x, y = round(6 + scene.bpm / 18), 660, 670
    edges = 70 + 400 * np.linspace(1, 0, count + 1) ** 1.25
    start = 30.0 * scene.hour
    for ring, (swell, bright) in enumerate(
        zip(scene.swell(count), scene.brightness(count), strict=True)
    ):
        radii = edges[ring + 1] + 2, edges[ring] - 2
        start += 22.5 * scene.rng.integers(1, 5)
        level = 0.35 + 0.6 * bright if dark else 0.7 * bright
        canvas.band(x, y, radii, (0, 360), mix(ground, palette.ramp[2], 0.17))
        colour = palette.accent if swell >= scene.swell(count).max() else palette.shade(level)
        canvas.band(x, y, radii, (start, start + 130 + 190 * swell), colour)
    canvas.disc(x, y, 64, palette.accent)
    canvas.disc(x, y, 7, ground)
    fit(scene.order.title.lower(), Face.SANS, 880, 118, 104).put(canvas, 56, 60, ink)
    end = fit(scene.byline.lower(), Face.SANS, 220, 100, 30).put(canvas, 58, 240, palette.accent)
    facts = scene.facts.replace("  ·  ", " ")
    fit(facts, Face.SANS, 100, 60, 21).put(canvas, 58, max(end, 905), ink)
    return canvas


def bauhaus(scene: Scene) -> Canvas:
    """A tile a moment, in reading order: round when the jam was calm, sharp when it was not."""
    palette, rng = scene.palette, scene.rng
    canvas = Canvas(palette.light)
    columns = 4 if scene.bpm < 110 else 6
    rows, side = (3 if columns == 4 else 4), 1000 / columns
    count, inks = columns * rows, [*palette.ramp, palette.accent]
    for tile, (swell, bright) in enumerate(
        zip(scene.swell(count), scene.brightness(count), strict=True)
    ):
        ground = int(np.clip(4 * bright + rng.normal(0, 1.1), 0, 4))
        figure = rng.choice([at for at in range(len(inks)) if abs(at - ground) > 1 or at == 5])
        left, top = side * (tile % columns), side * (tile // columns)
        canvas.box(left, top, left + side, top + side, inks[ground])
        sharpness = 0.5 * swell + 0.5 * scene.energy + rng.normal(0, 0.17)
        _motif(canvas, (left, top, side), sharpness, int(rng.integers(4)), inks[figure])
    floor = rows * side
    title = fit(scene.order.title.lower(), Face.ROUND, 890, 1000 - floor - 160, 150)
    title.put(canvas, 52, (floor + 925 - title.height) / 2, palette.dark)
    small(scene.byline).put(canvas, 54, 935, palette.ramp[1])
    small(scene.facts).put(canvas, 946, 935, palette.ramp[1], "r")
    return canvas


def _motif(
    canvas: Canvas, tile: tuple[float, float, float], sharpness: float, turns: int, colour: Colour
) -> None:
    left, top, side = tile
    arc = np.linspace(0, np.pi, 80)
    half = np.stack([0.5 + 0.5 * np.cos(arc), 0.5 * np.sin(arc)], -1)
    quarter = np.stack([np.cos(arc / 2), np.sin(arc / 2)], -1)
    motifs = [
        [np.concatenate([half * 0.76 + (0.12, 0.5), half * -0.76 + (0.88, 0.5)])],
        [half, half + np.array([0, 0.5])],
        [np.concatenate([quarter, [(0, 0)]])],
        [np.concatenate([quarter, quarter[::-1] / 2])],
        [np.concatenate([quarter, 1 - quarter])],
        [np.array([(0, 0), (1, 0), (0, 1)])],
        [
            np.array([(0, at), (1, at), (1, at + 1 / 6), (0, at + 1 / 6)])
            for at in (0, 1 / 3, 2 / 3)
        ],
        [np.array([(at, 0), (at + 1 / 3, 0), (at + 1 / 6, 1)]) for at in (0, 1 / 3, 2 / 3)],
    ]
    for points in motifs[int(np.clip(sharpness * len(motifs), 0, len(motifs) - 1))]:
        for _ in range(turns):
            points = np.stack([1 - points[:, 1], points[:, 0]], -1)
        canvas.shape(points * side + (left, top), colour)


def poster(scene: Scene) -> Canvas:
    """The title as large as it will go, over a waveform of the jam's energy."""
    palette = scene.palette
    ground, ink = (
        (palette.dark, palette.light) if scene.is_minor else (palette.accent, palette.dark)
    )
    canvas = Canvas(ground)
    title = fit(scene.order.title.upper(), Face.TALL, 900, 540, 760)
    top = title.put(canvas, 48, 110, ink) + 45
    middle, reach = (top + 950) / 2, (950 - top) / 2
    count = 4 * round(scene.bpm / 12) + 1
    radius = 290 / count
    accents = np.resize([1, 0.5, 0.78, 0.42], count) * scene.rng.uniform(
        0.8, 1, count
    )  # four to a bar
    swells = (0.25 + scene.swell(count)) * accents
    across = np.linspace(50 + radius, 950 - radius, count)
    for x, swell in zip(across, swells / swells.max(), strict=True):
        colour = palette.accent if scene.is_minor else palette.light
        colour = colour if swell > 0.55 else palette.ramp[2] if scene.is_minor else palette.dark
        half = (reach - radius) * swell
        canvas.box(x - radius, middle - half, x + radius, middle + half, colour)
        for end in (middle - half, middle + half):
            canvas.disc(x, end, radius, colour)
    small(scene.byline.upper()).put(canvas, 50, 48, ink)
    small(scene.facts).put(canvas, 950, 48, ink, "r")
    return canvas
