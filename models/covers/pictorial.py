"""Designs that are pictures: hills, light, cut paper and a print."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from jamline.models.covers.canvas import FULL, SCALE, SIZE, Canvas, picture
from jamline.models.covers.lettering import Face, fit, small
from jamline.models.covers.palettes import Colour
from jamline.models.covers.scene import Scene, smoothed

_WHITE = (255, 255, 255)


def landscape(scene: Scene) -> Canvas:
    """The skyline is the jam's energy. A major key has a sun and a minor key a moon."""
    palette, rng, night = scene.palette, scene.rng, scene.is_minor
    y, x = np.mgrid[0:1000:350j, 0:1000:350j]
    sun_x, sun_y = 250 + 500 * scene.hour / 11, 500 if night else 560
    glow = np.exp(-np.hypot(x - sun_x, 1.6 * (y - sun_y)) / 260)
    sky = 0.02 + 0.62 * (y / 700) ** 1.7 + 0.2 * glow if night else 1.0 - 0.36 * (y / 650) ** 1.6
    canvas = Canvas(picture(palette.shades(sky)))
    if night:
        for star_x, star_y, size in rng.uniform((0, 0, 0), (1000, 520, 1), (150, 3)):
            canvas.disc(star_x, star_y, 0.5 + 1.3 * size**4, palette.shade(0.6 + 0.3 * size))
    canvas.disc(sun_x, sun_y, 62 if night else 135, palette.light if night else palette.accent)
    across = np.linspace(0, 1000, 500)
    ranges = 4 + round(scene.bpm / 60)
    for far in np.linspace(1, 0, ranges):
        crags = sum((0.6 - abs(scene.ripple(500, 3 * 2**n))) / 2.1**n for n in range(5))
        course = scene.swell(500) if far == 1 else 0.5 + 0.5 * scene.ripple(500, 2)
        course = smoothed(course, 30)
        skyline = 960 - 270 * far - (70 + 50 * far) * course - (10 + 55 * scene.energy) * crags
        outline = Image.new("L", (FULL, FULL))
        level = (0.4 if night else 0.56) * far**1.2
        mist = level + 0.2 * far**0.5 * ((y[:, :1] - skyline.mean()) / 170).clip(0, 1)
        points = [(0, 1000), *zip(across, skyline, strict=True), (1000, 1000)]
        ImageDraw.Draw(outline).polygon([(SCALE * a, SCALE * b) for a, b in points], 255)
        hill = picture(palette.shades(mist)).resize((FULL, FULL), Image.Resampling.NEAREST)
        canvas.image.paste(hill, mask=outline)
    ink = palette.light if night else palette.dark
    small(scene.byline.upper(), 800).put(canvas, 500, 62, ink, "m")
    title = fit(scene.order.title, Face.SERIF, 840, 230, 150)
    title.put(canvas, 500, 245 - title.height / 2, ink, "m")
    small(scene.facts).put(canvas, 500, 930, palette.shade(0.7), "m")
    return canvas


def aura(scene: Scene) -> Canvas:
    """A halo that runs clockwise through the jam, flaring where it was loud."""
    palette, size = scene.palette, 500
    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    turn = ((np.arctan2(x, -y) / (2 * np.pi)) % 1 * 719).astype(int)
    swell, bright = (
        smoothed(course, 60, "wrap")[turn] for course in (scene.swell(720), scene.brightness(720))
    )
    beyond = np.hypot(x, y) - 0.6
    reach = 0.07 + 0.34 * swell**1.5 + 0.05 * scene.clouds(size, 5)
    halo = np.exp(-np.where(beyond > 0, beyond / reach.clip(0.04), -beyond / 0.035))
    wash = 0.14 + 0.13 * scene.clouds(size, 3)
    colours = palette.shades(wash * (beyond / 0.05 + 1).clip(0.25, 1) + halo * (0.6 + 0.3 * bright))
    flare = (0.75 * halo * swell**2 * (beyond / 0.06).clip(0, 1))[..., None]
    canvas = Canvas(picture(colours + (np.array(palette.accent) - colours) * flare))
    title = fit(scene.order.title, Face.SERIF, 430, 270, 112)
    title.put(canvas, 500, 492 - title.height / 2, palette.light, "m")
    small(scene.byline.upper()).put(canvas, 50, 50, palette.light)
    small(scene.facts).put(canvas, 950, 935, palette.light, "r")
    return canvas


def contours(scene: Scene) -> Canvas:
    """Layers of cut paper, which rise with the jam's energy. A faster jam has more of them."""
    palette, size = scene.palette, 350
    y, x = np.mgrid[0 : 1 : size * 1j, 0 : 1 : size * 1j]
    bends = (x + 0.12 * scene.clouds(size, 4)).clip(0, 1)
    course = np.interp(bends, np.linspace(0, 1, size), smoothed(scene.swell(size), 40))
    land = (
        y
        + 0.26 * course
        + 0.2 * scene.clouds(size, 5)
        + 0.03 * scene.energy * scene.clouds(size, 12)
    )
    land = (land - land.min()) / np.ptp(land)
    fine = Image.fromarray(land.astype(np.float32)).resize((SIZE, SIZE), Image.Resampling.BICUBIC)
    terraces = round(12 + scene.bpm / 8)
    heights = np.asarray(fine).clip(0, 0.999) * terraces
    levels = abs(np.linspace(-0.75, 1, terraces))  # from the seam outwards
    inks = palette.shades(0.9 - 0.9 * levels**0.6 if scene.is_minor else 1 - levels**0.75)
    inks[levels.argmin()] = palette.accent
    # Each layer casts a shadow on the one behind it.
    steps = heights.astype(np.uint8)
    shadow = Image.fromarray((np.pad(steps[12:], ((0, 12), (0, 0))) > steps).astype(np.uint8) * 85)
    ground = Image.fromarray(inks.astype(np.uint8)[steps])
    ground.paste(palette.dark, mask=shadow.filter(ImageFilter.BoxBlur(5)))
    canvas = Canvas(ground)
    title = fit(scene.order.title.upper(), Face.ROUND, 600, 170, 78)
    notes = small("  ·  ".join(filter(None, (scene.byline, scene.facts))), 600)
    top = 905 - title.height - (notes.height + 24 if notes.rows else 0)
    canvas.box(56, top - 40, 136 + max(title.width, notes.width), 944, palette.light)
    notes.put(canvas, 96, title.put(canvas, 96, top, palette.dark) + 24, palette.ramp[1])
    return canvas


def riso(scene: Scene) -> Canvas:
    """Two inks in halftone: a sun, and a sea whose waves are the jam's energy at its tempo."""
    palette = scene.palette
    sun_x, sun_y = 330 + 340 * scene.hour / 11, 370
    swell, drift = smoothed(scene.swell(1001), 120), scene.ripple(1001, 2)

    def sun(x: float, y: float) -> float:
        away = np.hypot(x - sun_x, y - sun_y)
        margin = min(max((y - 80) / 50, 0), 1)  # bare paper for the small print
        return (
            1 - 0.55 * (sun_y + 250 - y) / 500
            if away < 250
            else 0.36 * margin * np.exp((250 - away) / 130)
        )

    def sea(x: float, y: float) -> float:
        at = int(min(max(x, 0), 1000))
        crest = (8 + 16 * scene.energy + 14 * swell[at]) * np.sin(
            x * scene.bpm / 5500 + y / 70 + drift[at]
        )
        depth = y - 480 + 70 * swell[at] + crest
        return 0 if depth < 0 else 0.04 + (depth / 330) ** 2 + 0.62 * (1 - depth / 62 % 1) ** 1.5

    paper = Canvas(palette.light)
    for ink, tone, angle in ((palette.accent, sun, 0.26), (palette.ramp[1], sea, 0.79)):
        paper.image.paste(ImageChops.multiply(paper.image, _halftone(ink, tone, angle)))
    title = fit(scene.order.title.upper(), Face.TALL, 880, 190, 200)
    title.put(paper, 60, 940 - title.height, palette.light)
    small(scene.byline.upper()).put(paper, 60, 56, palette.dark)
    small(scene.facts).put(paper, 940, 56, palette.dark, "r")
    return paper


def _halftone(ink: Colour, tone: Callable[[float, float], float], angle: float) -> Image.Image:
    plate, pitch = Canvas(_WHITE), 11
    grid = np.mgrid[-66:67, -66:67].reshape(2, -1).T * pitch
    turned = grid @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    for x, y in (turned[(abs(turned) < 500 + pitch).all(1)] + 500).tolist():
        if (cover := min(tone(x, y), 1)) > 0.03:
            plate.disc(x, y, 0.74 * pitch * cover**0.7, ink)
    return plate.image
