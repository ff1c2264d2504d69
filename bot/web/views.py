"""The store's records and a jam's events, as the page's scripts read them."""

from dataclasses import asdict
from typing import Any

from jamline.models.covers.order import Effect, Style
from jamline.models.genres import Genre
from jamline.models.steering import Steering
from jamline.pipeline import jam_events as events
from jamline.pipeline.exports.documents import clip_fields, line_fields
from jamline.pipeline.exports.sheet import title_of
from jamline.pipeline.mood_chart import COLOURS
from jamline.pipeline.store import Clip, Mark, Session, Store
from jamline.pipeline.studio import Draft, SongFormat

Json = dict[str, Any]

CHOICES = {
    "genres": {genre.value: genre.label for genre in Genre},
    "styles": list(Style),
    "effects": list(Effect),
    "colours": {mood: f"#{bytes(colour).hex()}" for mood, colour in COLOURS.items()},
}


def session_view(session: Session) -> Json:
    return {
        "id": session.id,
        "title": title_of(session),
        "started_at": session.started_at.isoformat(),
        "seconds": session.seconds,
        "shown": session.shown,
        "recording": session.recording,
    }


def steering_view(steering: Steering) -> Json:
    return {"genres": steering.genres, "theme": steering.theme}


def _mark_view(mark: Mark) -> Json:
    return {"id": mark.id, "at": mark.at, "note": mark.note}


def song_view(draft: Draft) -> Json:
    return {
        "id": draft.record.id,
        "title": draft.song.title,
        "sections": [{"name": each.name, "lines": each.texts} for each in draft.song.sung],
        "files": {kind: draft.export(kind) for kind in SongFormat},
    }


async def snapshot(store: Store, session: Session, voter: str) -> Json:
    """All that a page shows of a session. Pages key lines by id, so a repeat does no harm."""
    return {
        "type": "snapshot",
        "session": session_view(session),
        "steering": steering_view(session.steering),
        "lines": [line_fields(line) for line in await store.lines.of(session)],
        "clips": [clip_fields(clip) for clip in await store.clips.of(session)],
        "takes": [asdict(take) for take in await store.clips.takes(session)],
        "marks": [_mark_view(mark) for mark in await store.marks.of(session)],
        "kept": sorted(await store.votes.cast_by(session, voter)),
        "has_audio": store.recordings.has(session),
    }


def event_view(event: events.Event) -> Json:
    match event:
        case events.ClipHeard():
            clip = Clip(event.start, event.seconds, event.heard, None)
            return {"type": "clip", "clip": clip_fields(clip)}
        case events.LineShown():
            return {"type": "line", "line": line_fields(event.line)}
        case events.VoteChanged():
            return {"type": "vote", "line": line_fields(event.line)}
        case events.Marked():
            return {"type": "mark", "mark": _mark_view(event.mark)}
        case events.Notice():
            return {"type": "notice", "text": event.text}
        case events.Steered():
            return {"type": "steered", "steering": steering_view(event.steering)}
        case events.Paused():
            return {"type": "paused", "paused": event.paused}
        case events.Ended():
            return {"type": "ended", "error": event.error}
