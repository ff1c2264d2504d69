"""The formats, and the names that people give them."""

from enum import StrEnum

from jamline.models.errors import UserError


class Format(StrEnum):
    TXT = "txt"
    MD = "md"
    CSV = "csv"
    JSON = "json"
    LRC = "lrc"
    SRT = "srt"
    VTT = "vtt"
    AUDACITY = "audacity"
    MIDI = "midi"
    AUDIO = "audio"  # the kept mix

    @property
    def suffix(self) -> str:
        return {"audacity": ".labels.txt", "midi": ".mid", "audio": ".ogg"}.get(self, f".{self}")

    @property
    def is_binary(self) -> bool:
        return self in (Format.MIDI, Format.AUDIO)


_OTHER_NAMES = {
    "text": Format.TXT,
    "markdown": Format.MD,
    "webvtt": Format.VTT,
    "labels": Format.AUDACITY,
    "audacity labels": Format.AUDACITY,
    "mid": Format.MIDI,
    "mix": Format.AUDIO,
    "ogg": Format.AUDIO,
    "opus": Format.AUDIO,
}


def parse_format(text: str) -> Format:
    name = text.strip().casefold().lstrip(".").replace("-", " ").replace("_", " ")
    try:
        return _OTHER_NAMES.get(name) or Format(name)
    except ValueError:
        raise UserError(f"Choose one of these formats: {', '.join(Format)}.") from None
