"""Formats to read or to compute on: txt, md, csv and json."""

import csv
import io
import json
import re
from dataclasses import asdict
from typing import Any

from jamline.pipeline.exports.sheet import Sheet, line_details, mark_label, take_label
from jamline.pipeline.store import Clip, Line, Mark, Take
from jamline.pipeline.times import clock

_COLUMNS = (
    "id",
    "start",
    "end",
    "time",
    "take",
    "text",
    "mood",
    "votes",
    "shown",
    "origin",
    "rank",
    "score",
)
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#&~|$]")


def _when(sheet: Sheet) -> str:
    return f"{sheet.session.started_at:%Y-%m-%d %H:%M} UTC, {clock(sheet.session.seconds)} long"


def txt(sheet: Sheet) -> bytes:
    rows = [sheet.title, _when(sheet)]
    for entry in sheet.entries:
        match entry:
            case Take():
                rows += ["", take_label(entry)]
            case Mark():
                rows.append(f"{clock(entry.at):>7}  [{mark_label(entry)}]")
            case Line():
                rows.append(f"{clock(entry.start):>7}  {entry.text}  ({line_details(entry)})")
    return "\n".join([*rows, ""]).encode()


def md(sheet: Sheet) -> bytes:
    def plain(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    rows = [f"# {plain(sheet.title)}", "", _when(sheet)]
    for entry in sheet.entries:
        match entry:
            case Take():
                rows += ["", f"## {plain(take_label(entry))}", ""]
            case Mark():
                rows.append(f"- `{clock(entry.at)}` 🔖 {plain(mark_label(entry))}")
            case Line():
                rows.append(
                    f"- `{clock(entry.start)}` {plain(entry.text)} *({line_details(entry)})*"
                )
    return "\n".join([*rows, ""]).encode()


def line_fields(line: Line) -> dict[str, Any]:
    """Without Discord's ids, so that an export can be passed around."""
    derived = {
        "start": round(line.start, 3),
        "end": round(line.start + line.seconds, 3),
        "time": clock(line.start),
        "score": line.score and round(line.score, 4),
    }
    return {name: derived[name] if name in derived else getattr(line, name) for name in _COLUMNS}


def clip_fields(clip: Clip) -> dict[str, Any]:
    heard = clip.heard.model_dump(mode="json")
    place = {"start": clip.start, "end": clip.start + clip.seconds, "take": clip.take}
    return place | {"heard": heard.pop("sound")} | heard


def table(sheet: Sheet) -> bytes:
    out = io.StringIO()
    writer = csv.DictWriter(out, _COLUMNS)
    writer.writeheader()
    for line in sheet.all(Line):
        # A spreadsheet would run such a cell as a formula.
        text = f"'{line.text}" if line.text.startswith(("=", "+", "-", "@")) else line.text
        # It would also read 3:20 as hours and minutes.
        time = clock(line.start) if line.start >= 3600 else f"0:{clock(line.start):0>5}"
        writer.writerow(line_fields(line) | {"text": text, "time": time})
    # Excel needs the byte order mark to read anything but ASCII.
    return out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig")


def data(sheet: Sheet) -> bytes:
    session = sheet.session
    document = {
        "id": session.id,
        "title": sheet.title,
        "started_at": session.started_at.isoformat(timespec="seconds"),
        "seconds": session.seconds,
        "takes": [asdict(take) for take in sheet.all(Take)],
        "marks": [{"at": mark.at, "note": mark.note} for mark in sheet.all(Mark)],
        "clips": [clip_fields(clip) for clip in sheet.all(Clip)],
        "lines": [line_fields(line) for line in sheet.all(Line)],
    }
    return (json.dumps(document, ensure_ascii=False, indent=1) + "\n").encode()
