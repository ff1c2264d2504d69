"""The terminal as a front end: plays recordings to the jam loop and prints what comes back."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import typer

from jamline.models.errors import UserError
from jamline.models.hearing import Heard, Sound
from jamline.models.steering import Steering
from jamline.pipeline import demo
from jamline.pipeline.decoding import check_recording, read_recording
from jamline.pipeline.jam_events import ClipHeard, Ended, LineShown, Notice, Subscription
from jamline.pipeline.jams import Listening, Venue
from jamline.pipeline.services import open_services
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import Line
from jamline.pipeline.store.text import one_line
from jamline.pipeline.times import clock
from jamline.pipeline.workers.warming import WarmUp

DEMO = "demo"


@dataclass(frozen=True, slots=True)
class Request:
    files: Sequence[Path]  # none: the demo piece
    steering: Steering
    how: Listening
    name: str | None = None
    record: bool = False
    as_json: bool = False


async def listen_to(settings: Settings, request: Request) -> bool:
    """Says whether every file was heard to its end. A bad file does not stop the others."""
    readable = [path for path in request.files if _is_readable(path)]
    if request.files and not readable:
        return False
    errors = len(request.files) - len(readable)
    if sys.stderr.isatty():
        _aside("Loading the models...")
    warm_up = WarmUp(engine=request.steering.engine if request.steering.lines else None)
    async with open_services(settings, warm_up=warm_up) as services:
        with suppress(OSError):  # where no bot or page runs, nothing else would expire kept audio
            await services.store.recordings.sweep(datetime.now(UTC))
        sources = [(str(path), read_recording(path)) for path in readable] or [(DEMO, _demo())]
        for source, audio in sources:
            jam = await services.jams.start(
                audio,
                request.steering,
                Venue(source=source),
                record=request.record,
                name=request.name,
                how=request.how,
            )
            printer = (_Json if request.as_json else _Text)(source, request.steering)
            if error := (await printer.follow(jam.subscribe())).error:
                _complain(error)
                errors += 1
    if not request.files and not request.as_json:
        _aside("That was the demo piece. Now give `listen` a recording of your own.")
    return not errors


async def _demo() -> AsyncIterator[bytes]:
    yield await asyncio.to_thread(demo.render)


def _is_readable(path: Path) -> bool:
    try:
        check_recording(path)
    except UserError as error:
        _complain(str(error))
        return False
    return True


def _aside(text: str) -> None:
    typer.secho(one_line(text), dim=True, err=True)


def _complain(text: str) -> None:
    typer.echo(one_line(text), err=True)


class _Text:
    def __init__(self, source: str, steering: Steering) -> None:
        self._source = source
        self._steering = steering
        self._last: Heard | None = None
        self._music = False

    async def follow(self, events: Subscription) -> Ended:
        self.begin()
        async for event in events:
            match event:
                case ClipHeard():
                    self._music |= event.heard.sound is Sound.MUSIC
                    self.clip(event)
                case LineShown(line):
                    self.line(line)
                case Notice(_, text):
                    _complain(text)
        assert isinstance(event, Ended)
        self.end(event)
        return event

    def begin(self) -> None:
        wishes = self._steering.describe()
        typer.secho(one_line(self._source + (wishes and f" ({wishes})")), underline=True)

    def clip(self, clip: ClipHeard) -> None:
        """What was heard is a heading, printed when it changes."""
        heard, last = clip.heard, self._last
        if last is None or _differs(heard, last) or not self._steering.lines:
            self._last = heard
            facts = (heard.mood or heard.sound, heard.bpm and f"{heard.bpm:.0f} bpm", heard.key)
            heading = " · ".join(str(fact) for fact in facts if fact)
            if self._steering.lines:
                typer.secho(f"\n{'':9}{heading}", fg="cyan")
            else:
                typer.echo(f"{clock(clip.start):>7}  {heading}")

    def line(self, line: Line) -> None:
        typer.echo(
            typer.style(f"{clock(line.start):>7}  ", dim=True)
            + typer.style(one_line(line.text), bold=True)
            + typer.style(f"  #{line.id}", dim=True)
        )

    def end(self, ended: Ended) -> None:
        typer.echo()
        if self._music:
            number = ended.session.id
            _aside(f"Saved as session {number}: `jamline export {number}` writes it out.")
        elif not ended.error:
            _complain(f"I heard no music in {self._source}, so there are no lines.")


class _Json(_Text):
    """At a slow pace, clips are held back for as long as one may still be given a line."""

    def __init__(self, source: str, steering: Steering) -> None:
        super().__init__(source, steering)
        self._held: list[ClipHeard] = []
        self._texts: dict[float, list[str]] = {}  # by the clip's start

    def begin(self) -> None:
        pass

    def clip(self, clip: ClipHeard) -> None:
        self._held.append(clip)
        self._texts[clip.start] = [line.text for line in clip.lines]
        if clip.lines or self._steering.every <= clip.seconds:
            self._flush()
        else:
            self._flush(keep=self._steering.every // round(clip.seconds))

    def line(self, line: Line) -> None:
        texts = self._texts.get(line.start)
        if texts is not None and line.text not in texts:
            texts.append(line.text)

    def end(self, ended: Ended) -> None:
        self._flush()

    def _flush(self, keep: int = 0) -> None:
        while len(self._held) > keep:
            clip = self._held.pop(0)
            heard = clip.heard
            row = {
                "file": self._source,
                "start": float(clip.start),
                "heard": heard.sound,
                "valence": _rounded(heard.valence, 3),
                "arousal": _rounded(heard.arousal, 3),
                "mood": heard.mood,
                "bpm": _rounded(heard.bpm, 1),
                "key": heard.key,
                "lines": self._texts.pop(clip.start),
                "candidates": clip.candidates,
                "seconds": round(clip.took_s, 3),
            }
            typer.echo(json.dumps(row))


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _differs(heard: Heard, last: Heard) -> bool:
    tempo_moved = abs((heard.bpm or 0) - (last.bpm or 0)) > 4
    return tempo_moved or (heard.sound, heard.mood, heard.key) != (last.sound, last.mood, last.key)
