"""Makes a cover: with the diffusion model if one is configured, and otherwise by design."""

import io
import random
from collections.abc import Callable

from PIL import Image

from jamline.models.covers import graphic, pictorial
from jamline.models.covers.canvas import Canvas
from jamline.models.covers.effects import finish
from jamline.models.covers.order import Cover, CoverOrder, Effect, Style, choose
from jamline.models.covers.scene import Scene
from jamline.models.shelf import Shelf

_DESIGNS: dict[Style, Callable[[Scene], Canvas]] = {
    Style.LANDSCAPE: pictorial.landscape,
    Style.AURA: pictorial.aura,
    Style.CONTOURS: pictorial.contours,
    Style.RISO: pictorial.riso,
    Style.RIDGES: graphic.ridges,
    Style.RECORD: graphic.record,
    Style.BAUHAUS: graphic.bauhaus,
    Style.POSTER: graphic.poster,
}
_CALM = (Style.LANDSCAPE, Style.AURA, Style.CONTOURS, Style.RISO, Style.RIDGES, Style.RECORD)
_LOUD = (Style.POSTER, Style.BAUHAUS, Style.RIDGES, Style.RECORD, Style.RISO, Style.AURA)


def make_cover(order: CoverOrder, shelf: Shelf) -> Cover:
    style, effect = order.style, order.effect
    if shelf.options.cover_model:
        from jamline.models.covers.painter import Painter

        image = shelf.get(Painter).paint(order)
    else:
        suited = _LOUD if order.mood.place[1] > 0.3 else _CALM
        style = choose(Style, style) if style else random.Random(order.seed).choice(suited)
        effect = choose(Effect, effect or Effect.NONE)
        image = design(order, style, effect)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)  # grain hardly compresses, however long it is given
    return Cover(
        png=png.getvalue(),
        title=order.title,
        summary=order.summary,
        style=style,
        effect=effect,
        seed=order.seed,
    )


def design(order: CoverOrder, style: Style, effect: Effect) -> Image.Image:
    scene = Scene(order)
    return finish(_DESIGNS[style](scene), effect, scene)
