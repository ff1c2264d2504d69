"""A session as files. Times are those of the recording, or of the kept mix."""

import asyncio
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.pipeline.exports import documents, timed
from jamline.pipeline.exports.formats import Format, parse_format
from jamline.pipeline.exports.sheet import Entry, Sheet, title_of
from jamline.pipeline.store import LineFilter, Session, Store

__all__ = ["ExportFile", "Format", "export", "file_stem", "parse_format"]

_SHOWN = LineFilter()
_WRITERS: dict[Format, Callable[[Sheet], bytes]] = {
    Format.TXT: documents.txt,
    Format.MD: documents.md,
    Format.CSV: documents.table,
    Format.JSON: documents.data,
    Format.LRC: timed.lrc,
    Format.SRT: timed.srt,
    Format.VTT: timed.vtt,
    Format.AUDACITY: timed.audacity,
    Format.MIDI: timed.midi,
}


@dataclass(frozen=True, slots=True)
class ExportFile:
    name: str  # safe on any file system and in a header
    data: bytes


async def export(
    store: Store,
    session: Session,
    format: Format,
    *,
    only: LineFilter = _SHOWN,
    most_bytes: int | None = None,
) -> list[ExportFile]:
    """One file, unless it would pass `most_bytes`: then it is zipped, and split if need be."""
    take = None if only.take is None else await store.clips.summary(session, only.take)
    start, end = (take.start, take.end) if take else (0.0, None)
    if only.minute is not None:
        start, end = max(start, 60.0 * only.minute), min(end or 1e12, 60.0 * only.minute + 60)
    stem = file_stem(title_of(session)) + (f"-take-{take.number}" if take else "")
    if format is Format.AUDIO:
        parts = await store.recordings.cut(session, start, end, most_bytes=most_bytes)
        return _named(parts, stem, format.suffix)

    def overlaps(first: float, last: float) -> bool:
        return last > start and (end is None or first < end)

    entries: list[Entry] = [
        *(each for each in await store.clips.takes(session) if overlaps(each.start, each.end)),
        *(c for c in await store.clips.of(session) if overlaps(c.start, c.start + c.seconds)),
        *(mark for mark in await store.marks.of(session) if overlaps(mark.at, mark.at + 0.001)),
        *await store.lines.of(session, only),
    ]

    def write() -> list[ExportFile]:
        sheet = Sheet.gather(session, entries)
        whole = _WRITERS[format](sheet)
        if most_bytes is None or len(whole) <= most_bytes:
            return _named([whole], stem, format.suffix)
        return _named(_zipped(sheet, format, stem, most_bytes), stem, f"{format.suffix}.zip")

    return await asyncio.to_thread(write)


def file_stem(title: str) -> str:
    words = re.findall(r"[a-z0-9]+", " ".join(prosody.words(title)).replace("'", ""))
    return "-".join(["jam", *words])[:60].rstrip("-")


def _named(parts: list[bytes], stem: str, suffix: str) -> list[ExportFile]:
    if len(parts) == 1:
        return [ExportFile(stem + suffix, parts[0])]
    return [
        ExportFile(f"{stem}-part-{number}-of-{len(parts)}{suffix}", part)
        for number, part in enumerate(parts, 1)
    ]


def _zipped(sheet: Sheet, format: Format, stem: str, most_bytes: int) -> list[bytes]:
    """Archives that each hold a whole, valid file; together they hold every line."""
    archives: list[bytes] = []
    waiting = [sheet]
    while waiting:
        part = waiting.pop(0)
        number = "" if part is sheet else f"-part-{len(archives) + 1}"
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{stem}{number}{format.suffix}", _WRITERS[format](part))
        if out.tell() <= most_bytes:
            archives.append(out.getvalue())
        elif len(part.entries) > 1:
            waiting[:0] = part.halves()
        else:
            raise UserError("Files that small cannot hold this session: use jamline export.")
    return archives
