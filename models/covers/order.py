"""What a cover is made from."""

from enum import StrEnum
from typing import TypeVar

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.moods import Mood
from jamline.models.values import Value

Choice = TypeVar("Choice", bound=StrEnum)


class Style(StrEnum):
    LANDSCAPE = "landscape"
    RIDGES = "ridges"
    RECORD = "record"
    BAUHAUS = "bauhaus"
    RISO = "riso"
    AURA = "aura"
    CONTOURS = "contours"
    POSTER = "poster"


class Effect(StrEnum):
    NONE = "none"
    BLACK_AND_WHITE = "black and white"
    HIGHLY_DETAILED = "highly detailed"
    BLURRED = "blurred"
    WORN = "worn"


class CoverOrder(Value):
    title: str
    artist: str = ""
    summary: str  # the song in one line
    mood: Mood
    moments: tuple[tuple[float, float], ...] = ()  # valence and arousal through the jam
    bpm: float | None = None
    key: str | None = None
    style: str = ""  # a Style, or with a diffusion model any words; empty: one that suits the mood
    effect: str = ""  # likewise
    seed: int


class Cover(Value):
    png: bytes
    title: str
    summary: str
    style: str
    effect: str
    seed: int


_SPELLINGS = {"bw": "blackandwhite", "blackwhite": "blackandwhite", "blur": "blurred"}
_SPELLINGS |= {"detailed": "highlydetailed", "monochrome": "blackandwhite"}


def choose(kind: type[Choice], typed: str) -> Choice:
    """A style, effect or mood as people type it: "Black-and-white" or "b&w"."""
    wanted = "".join(prosody.words(typed))
    for choice in kind:
        if choice.replace(" ", "") == _SPELLINGS.get(wanted, wanted):
            return choice
    raise UserError(f"Choose one of these {kind.__name__.lower()}s: {', '.join(kind)}.")
