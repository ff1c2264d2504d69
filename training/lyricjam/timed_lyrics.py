"""Reads lyrics with times: LRC, SRT and WebVTT."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from jamline.models.errors import UserError

SUFFIXES = (".lrc", ".srt", ".vtt")
_LARGEST_BYTES = 5_000_000
_LONGEST_LINE_SECONDS = 10  # LRC gives no end, and an instrumental may follow
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_CLOCK = r"(?:(\d{1,3}):)?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,6}))?"
_CUE = re.compile(rf"\s*{_CLOCK}\s*[-–—]{{1,3}}\s*>\s*{_CLOCK}(?:\s.*)?")
# In LRC, [01:02:50] is minutes, seconds and hundredths; hours come only with a fraction too.
_STAMP = re.compile(r"\[\s*(?:(\d+):(?=\d+:\d+[.,]))?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,6}))?\s*\]")
_OFFSET = re.compile(r"\[\s*offset\s*:\s*([+-]?\d{1,7})\s*\]", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]*>|\{[^{}]*\}|\[[^\[\]]*\]|[♪♫♬♩\ufeff]")
_SINGER = re.compile(r"^(?:[MFD]|v\d):\s*|^[-–—]\s+")
_DIRECTION = re.compile(
    r"\(?(?:(?:pre-?)?chorus|verse|bridge|intro|outro|instrumental|(?:\w+ )?solo|music)[ \d]*[):]",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class TimedLine:
    start: float  # seconds
    end: float
    text: str


def read_timed_lyrics(path: Path) -> list[TimedLine]:
    """In order of time. The content decides the format, since files get renamed."""
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise UserError(f"{path} is over 5 MB, far more than lyrics take: remove it.")
        decoded = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    rows = str(decoded or "").replace("\ufeff", "").splitlines()
    reader = _cues if any(map(_CUE.fullmatch, rows)) else _stamped
    lines = [line for line in reader(rows, path) if line.text]
    if not lines:
        raise UserError(f"{path} has no timed lines: each needs a time, as in [01:23.45] Words.")
    return sorted(lines, key=lambda line: line.start)


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _sung(text: str) -> str:
    """Without tags, notes, singers' names or directions such as "(Chorus)"."""
    text = _SINGER.sub("", " ".join(html.unescape(_MARKUP.sub("", text)).split()))
    return text if re.search(r"[^\W\d_]", text) and not _DIRECTION.fullmatch(text) else ""


def _stamped(rows: list[str], path: Path) -> Iterator[TimedLine]:
    offset = next((int(found[1]) / 1000 for found in map(_OFFSET.search, rows) if found), 0)
    starts = []
    for number, row in enumerate(rows, 1):
        stamps, rest = [], 0
        # A chorus may carry several times; one further along times a single word.
        for stamp in _STAMP.finditer(row):
            if row[rest : stamp.start()].strip():
                break
            stamps.append(_seconds(*stamp.groups()))
            rest = stamp.end()
        if not stamps and re.match(r"\s*\[\d+[:.]", row):
            raise UserError(f"Line {number} of {path} has a time that is not like [01:23.45].")
        starts += [(max(0, time - offset), _sung(row[rest:])) for time in stamps]
    starts.sort(key=lambda pair: pair[0])
    for index, (start, text) in enumerate(starts):
        following = starts[index + 1][0] if index + 1 < len(starts) else float("inf")
        yield TimedLine(start, min(following, start + _LONGEST_LINE_SECONDS), text)


def _cues(rows: list[str], path: Path) -> Iterator[TimedLine]:
    """Each row of a cue is a line."""
    times, has_text = None, False
    for number, row in enumerate(rows, 1):
        if cue := _CUE.fullmatch(row):
            times = _seconds(*cue.groups()[:4]), _seconds(*cue.groups()[4:])
            has_text = False
            if times[1] < times[0]:
                raise UserError(
                    f"Line {number} of {path} ends before it starts: correct its times."
                )
        elif "-->" in row:
            raise UserError(
                f"Line {number} of {path} needs times like 00:01:23,450 --> 00:01:26,000."
            )
        elif not row.strip():
            times = None if has_text else times
        elif times and (has_text or not _is_heading(rows, number)):
            has_text = True
            yield TimedLine(*times, _sung(row))


def _is_heading(rows: list[str], number: int) -> bool:
    """Whether a row after an empty cue is the next cue's name, or a WebVTT comment."""
    after_gap = not rows[number - 2].strip()
    names_a_cue = number < len(rows) and bool(_CUE.fullmatch(rows[number]))
    return after_gap and (names_a_cue or rows[number - 1].startswith("NOTE"))
