"""Answers for `FakeWorker(answers=ANSWERS)`: songs with no model behind them, and real covers."""

from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.songs.song import Song, SongLine
from jamline.models.songs.text import read_lyrics
from jamline.pipeline.studio.tasks import (
    Alternatives,
    AlternativesTask,
    CoverTask,
    RewriteTask,
    SongTask,
)

LYRICS = """\
[Verse 1]
I waited on the harbour wall
The gulls had gone to bed
I practised all the things to say
And whistled them instead

[Chorus]
The last ferry has left the pier
Its lights are getting small
The last ferry is out of reach
And I can't swim at all

[Verse 2]
The man who sweeps the ticket hall
Has let me keep my seat
He says there's one at ten past six
And tea across the street

[Chorus]
"""


def ferry_song(**changes):
    lyrics = read_lyrics(LYRICS)
    fields = {"title": "Last Ferry", "genres": ["folk"], "mood": Mood.WISTFUL} | changes
    return Song(sections=lyrics.sections, order=lyrics.order, **fields)


def _write(task):
    song = ferry_song(genres=task.order.genres, mood=task.order.mood or Mood.WISTFUL)
    for number, text in zip((5, 1, 9), task.order.kept, strict=False):
        song = song.with_line(number, SongLine(text=text, locked=True))
    return song


def _rewrite(task):
    section = task.song.sections[task.section]
    for place, line in enumerate(section.lines):
        if not line.locked:
            section = section.with_line(place, SongLine(text=f"New line {place + 1}"))
    return task.song.with_section(task.section, section)


ANSWERS = {
    SongTask: _write,
    RewriteTask: _rewrite,
    AlternativesTask: lambda task: Alternatives(texts=[f"Other line {n}" for n in range(1, 6)]),
    CoverTask: lambda task: task.perform(Shelf(ModelOptions())),
}
