"""Writes blind sheets of the lines that a band would be shown, and reads the grades back."""

import json
import logging
import math
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from jamline.models.genres import Genre
from jamline.models.hearing import Heard
from jamline.models.lines import Candidate
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.training.corpus import corpus_lines
from jamline.training.ear.held_out import heard_out_of_fold
from jamline.training.lyrics.rehearsal import Rehearsal, groove, long_groove, metre_and_rhyme
from jamline.training.recordings import RatedTrack
from jamline.training.sheets import GRADES, RUBRIC, Item, read_answers, share, write_sheet

log = logging.getLogger(__name__)

CLIPS_A_TRACK = 3
_TRACKS_A_SESSION = 6
_CONTROLS = 150
_PAIR = ("A", "B")
_THEMES = (
    "leaving home", "the ocean", "money", "my father", "winter", "trains",
    "jealousy", "outer space", "a wedding", "war", "insomnia", "growing old",
)  # fmt: skip
_TASKS = {
    "quality": RUBRIC,
    "mood": "Which mood was the line written for? Answer A or B.",
    "music": "Which lines were written to music that listeners rated like this? Answer A or B.",
    "genre": f"Name the genre of these lines: {', '.join(Genre)}.",
    "theme": "Is the line on the theme? Answer yes or no.",
}
_MEASURES = "keys/measures.json"


def write_sheets(
    shelf: Shelf, data: Path, cache: Path, folder: Path, count: int, seed: int
) -> None:
    """For `count` rated tracks, each heard by an ear that never trained on its artist."""
    rng = random.Random(seed)
    tracks = [
        (track, music[-CLIPS_A_TRACK:])
        for track, clips in heard_out_of_fold(data, cache)
        if len(music := [heard for heard in clips if heard.mood]) >= CLIPS_A_TRACK
    ]
    tracks = rng.sample(tracks, min(count, len(tracks)))

    def save(name: str, items: Sequence[Item]) -> None:
        log.info("Wrote %s", write_sheet(folder, name, _TASKS[name], items, seed))

    by_track, raw = _play(shelf, tracks, rng)
    shown = [line for lines in by_track for line in lines]
    save("mood", [_mood_item(line, rng) for line in shown])
    save("music", list(_music_items([track for track, _ in tracks], by_track, rng)))
    save("genre", list(_genre_items(shelf, rng)))
    save("theme", list(_theme_items(shelf, rng)))
    measures, in_a_groove = long_groove(shelf, rng)
    groups = {
        "shown": [line.text for line in shown],
        "shown in one long groove": in_a_groove,
        "raw candidates": rng.sample(raw, min(_CONTROLS, len(raw))),
        "corpus": [line.text for line in rng.sample(corpus_lines(), _CONTROLS)],
    }
    items = [Item(text, GRADES, {"group": name}) for name in groups for text in groups[name]]
    save("quality", items)
    (folder / _MEASURES).write_text(json.dumps(measures | metre_and_rhyme(shelf, rng)), "utf-8")


def read_sheets(folder: Path) -> dict[str, str]:
    report = {}
    graded = read_answers(folder, "quality")
    for group in sorted({item.key["group"] for item, _ in graded}):
        grades = [answer for item, answer in graded if item.key["group"] == group]
        report[f"Keepers, {group}"] = share([grade == "2" for grade in grades])
        report[f"Broken, {group}"] = share([grade == "0" for grade in grades])
    for name in list(_TASKS)[1:]:
        right = [answer == item.key["right"] for item, answer in read_answers(folder, name)]
        report[f"The grader recognised the {name}"] = share(right)
    measured: dict[str, str] = json.loads((folder / _MEASURES).read_text("utf-8"))
    return report | measured


def _play(
    shelf: Shelf, tracks: Sequence[tuple[RatedTrack, Sequence[Heard]]], rng: random.Random
) -> tuple[list[list[Candidate]], list[str]]:
    """The lines shown for each track, and every candidate."""
    by_track, raw = [], []
    for number, (_, clips) in enumerate(tracks):
        if number % _TRACKS_A_SESSION == 0:
            log.info("Track %d of %d", number + 1, len(tracks))
            rehearsal = Rehearsal(shelf, rng)
        played = [rehearsal.play(heard, Steering()) for heard in clips]
        by_track.append([line for written in played for line in written.shown])
        raw += [line.text for written in played for line in written.candidates]
    return by_track, raw


def _either(lead: str, right: str, wrong: str, rng: random.Random) -> Item:
    first, second = rng.sample([right, wrong], 2)
    answer = _PAIR[first != right]
    return Item(f"{lead} | A: {first} | B: {second}", _PAIR, {"right": answer})


def _mood_item(line: Candidate, rng: random.Random) -> Item:
    valence, arousal = line.mood.place
    opposite = min(Mood, key=lambda mood: math.dist(mood.place, (-valence, -arousal)))
    return _either(line.text, line.mood, opposite, rng)


def _music_items(
    tracks: Sequence[RatedTrack], by_track: Sequence[Sequence[Candidate]], rng: random.Random
) -> Iterator[Item]:
    verses = [" / ".join(line.text for line in lines) for lines in by_track]
    for index, track in enumerate(tracks):
        felt = ", ".join(f"{name} {part:.0%}" for name, part in track.emotions.items())
        other = rng.choice(verses[:index] + verses[index + 1 :])
        yield _either(f"Listeners felt: {felt}", verses[index], other, rng)


def _genre_items(shelf: Shelf, rng: random.Random) -> Iterator[Item]:
    for genre in Genre:
        for mood in rng.sample(list(Mood), 5):
            lines = Rehearsal(shelf, rng).lines(groove(mood), Steering(genres=(genre,), lines=5))
            yield Item(" / ".join(lines), tuple(Genre), {"right": genre})


def _theme_items(shelf: Shelf, rng: random.Random) -> Iterator[Item]:
    for theme in _THEMES:
        rehearsal = Rehearsal(shelf, rng)
        for mood in rng.sample(list(Mood), 2):
            for line in rehearsal.lines(groove(mood), Steering(theme=theme, lines=2)):
                yield Item(f"Theme: {theme} | {line}", ("yes", "no"), {"right": "yes"})
