"""Has a diffusion model paint a cover from the song's one line, as GENREator did."""

import inspect

import numpy as np
import torch
from PIL import Image, ImageOps

from jamline.models.covers.canvas import FULL, SIZE, Canvas
from jamline.models.covers.lettering import Face, fit, small
from jamline.models.covers.order import CoverOrder
from jamline.models.device import choose_device
from jamline.models.errors import UserError
from jamline.models.shelf import Shelf

_UNWANTED = "text, letters, words, watermark"
_INK = (250, 246, 236)


def prompt_for(order: CoverOrder) -> str:
    effect = "" if order.effect.casefold() == "none" else order.effect
    return ", ".join(filter(None, [order.summary, f"{order.mood} mood", order.style, effect]))


class Painter:
    def __init__(self, shelf: Shelf) -> None:
        try:
            from diffusers import AutoPipelineForText2Image
        except ImportError:
            raise UserError(
                "JAMLINE_COVER_MODEL needs diffusers: install jamline[covers], or unset it."
            ) from None
        name, device = shelf.options.cover_model, choose_device(shelf.options)
        dtype = torch.float16 if device.type == "cuda" else torch.float32
        try:
            pipeline = AutoPipelineForText2Image.from_pretrained(
                name, dtype=dtype, use_safetensors=True
            )
        except (OSError, ValueError) as error:
            raise UserError(
                "I could not load the cover model: set JAMLINE_COVER_MODEL to the name or folder"
                " of a diffusers text-to-image model in safetensors."
            ) from error
        self._pipeline = pipeline.to(device)
        self._pipeline.set_progress_bar_config(disable=True)

    def paint(self, order: CoverOrder) -> Image.Image:
        steerable = "negative_prompt" in inspect.signature(self._pipeline).parameters
        painted = self._pipeline(
            prompt_for(order),
            generator=torch.Generator().manual_seed(order.seed),
            **({"negative_prompt": _UNWANTED} if steerable else {}),
        )
        if any(getattr(painted, "nsfw_content_detected", None) or ()):
            raise UserError("The model's own filter withheld that picture: try again.")
        return _titled(ImageOps.fit(painted.images[0].convert("RGB"), (SIZE, SIZE)), order)


def _titled(painting: Image.Image, order: CoverOrder) -> Image.Image:
    """Such models cannot spell, so the title is set afterwards, where the picture is darkened."""
    canvas = Canvas(painting)
    dusk = (200 * np.linspace(-1.4, 1, FULL).clip(0) ** 1.2).astype(np.uint8)[:, None]
    canvas.image.paste((0, 0, 0), mask=Image.fromarray(dusk).resize((FULL, FULL)))
    title = fit(order.title, Face.SANS, 880, 150, 96)
    title.put(canvas, 60, 890 - title.height, _INK)
    small(order.artist, 880).put(canvas, 60, 930, _INK)
    return canvas.finished()
