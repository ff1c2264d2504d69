"""Loss plots, as PNG files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw

_WIDTH, _HEIGHT, _MARGIN = 640, 220, 60


def plot_losses(path: Path, curves: Mapping[str, Sequence[float]]) -> None:
    """A panel for each loss, by epoch."""
    image = Image.new("RGB", (_WIDTH, _HEIGHT * len(curves)), "white")
    pen = ImageDraw.Draw(image)
    for panel, (name, values) in enumerate(curves.items()):
        left, right = _MARGIN, _WIDTH - 20
        top, bottom = panel * _HEIGHT + 30, (panel + 1) * _HEIGHT - 30
        low, high = min(values), max(values)
        points = [
            (
                left + (right - left) * epoch / max(1, len(values) - 1),
                bottom - (bottom - top) * (value - low) / (high - low or 1),
            )
            for epoch, value in enumerate(values)
        ]
        pen.rectangle((left, top, right, bottom), outline="lightgrey")
        pen.line(points, "steelblue", 2)
        pen.circle(points[-1], 3, "steelblue")
        for place, text, anchor in [
            ((left, top - 6), f"{name}: {values[-1]:.4g}", "ls"),
            ((left - 6, top), f"{high:.4g}", "rm"),
            ((left - 6, bottom), f"{low:.4g}", "rm"),
            ((left, bottom + 6), "epoch 1", "lt"),
            ((right, bottom + 6), f"epoch {len(values)}", "rt"),
        ]:
            pen.text(place, text, "black", anchor=anchor, font_size=13)
    image.save(path)
