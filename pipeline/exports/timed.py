"""Formats that lie along the recording: lrc, srt, vtt, Audacity labels and MIDI."""

import html
import io
import itertools
import re
from collections.abc import Iterator

import mido

from jamline.pipeline.exports.sheet import Sheet, mark_label, start_of
from jamline.pipeline.store import Line, Mark

_TICKS_A_BEAT = 480
_BPM = 120  # a DAW's default, so the times hold whether or not it takes the file's tempo
# SubRip has no escapes. An invisible word joiner keeps players from reading these as markup.
_SUBRIP_MARKUP = re.compile(r"<(?=\s*/?\s*[A-Za-z])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)")


def _cues(sheet: Sheet) -> Iterator[tuple[float, float, list[str]]]:
    """The lines of each moment, which share the screen."""
    for start, group in itertools.groupby(sheet.all(Line), start_of):
        lines = list(group)
        yield start, start + max(line.seconds for line in lines), [line.text for line in lines]


def _span(start: float, end: float, point: str) -> str:
    def stamp(seconds: float) -> str:
        minutes, thousandths = divmod(round(seconds * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}".replace(
            ".", point
        )

    return f"{stamp(start)} --> {stamp(end)}"


def srt(sheet: Sheet) -> bytes:
    blocks = (
        "\n".join(
            [
                str(number),
                _span(start, end, ","),
                *(_SUBRIP_MARKUP.sub("\\g<0>\u2060", text) for text in texts),
            ]
        )
        for number, (start, end, texts) in enumerate(_cues(sheet), 1)
    )
    return "".join(f"{block}\n\n" for block in blocks).encode()


def vtt(sheet: Sheet) -> bytes:
    blocks = (
        "\n".join([_span(start, end, "."), *(html.escape(text, quote=False) for text in texts)])
        for start, end, texts in _cues(sheet)
    )
    return "".join(f"{block}\n\n" for block in ["WEBVTT", *blocks]).encode()


def lrc(sheet: Sheet) -> bytes:
    def stamp(seconds: float) -> str:
        minutes, hundredths = divmod(round(seconds * 100), 6000)
        return f"[{minutes:02}:{hundredths / 100:05.2f}]"

    no_tags = str.maketrans("[]", "()")
    rows = [f"[ti:{sheet.title.translate(no_tags)}]"]
    cues = list(_cues(sheet))
    starts = {stamp(start) for start, _, _ in cues}
    for start, end, texts in cues:
        rows += [stamp(start) + text.translate(no_tags) for text in texts]
        if stamp(end) not in starts:
            rows.append(stamp(end))  # clears the screen
    return "\n".join([*rows, ""]).encode()


def _labels(sheet: Sheet) -> Iterator[tuple[float, float, str, bool]]:
    """Start, end, text, and whether it is a lyric."""
    for entry in sheet.entries:
        match entry:
            case Line():
                yield entry.start, entry.start + entry.seconds, entry.text, True
            case Mark():
                yield entry.at, entry.at, mark_label(entry), False


def audacity(sheet: Sheet) -> bytes:
    rows = (f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text, _ in _labels(sheet))
    return "".join(rows).encode()


def midi(sheet: Sheet) -> bytes:
    """Each line is a lyric and also a marker, since DAWs differ in which they show."""

    def utf8(text: str) -> str:
        return text.encode().decode("latin-1")  # mido's own choice of charset is process-wide

    track = mido.MidiTrack()
    track.append(mido.MetaMessage("track_name", name=utf8(sheet.title)))
    track.append(mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(_BPM)))
    tick = 0
    for start, _, text, is_lyric in _labels(sheet):
        wait = round(start * _BPM / 60 * _TICKS_A_BEAT) - tick
        tick += wait
        track.append(mido.MetaMessage("marker", text=utf8(text), time=wait))
        if is_lyric:
            track.append(mido.MetaMessage("lyrics", text=utf8(text)))
    out = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_A_BEAT, tracks=[track]).save(file=out)
    return out.getvalue()
