"""Songs to learn from: the corpus's, or a folder of text files."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.errors import UserError
from jamline.models.genres import Genre, parse_genres
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.songs.schemes import scheme_of
from jamline.models.songs.song import Kind, Section, Song, SongLine
from jamline.models.songs.text import read_lyrics
from jamline.models.writing.embedder import Embedder
from jamline.models.writing.fit import Fit
from jamline.pipeline.studio.editing import read_text_file
from jamline.training.corpus import FOLDER, CorpusLine, read_rows

log = logging.getLogger(__name__)


class _CorpusSection(BaseModel):
    kind: Kind
    lines: list[str]


class _CorpusSong(BaseModel):
    genre: Genre
    mood: Mood
    title: str
    sections: list[_CorpusSection]


class GradedSong(_CorpusSong):
    """One of the song adapter's, with its sections in the order written."""

    scores: list[dict[str, int]]  # line by line, for those that were offered there


def graded_songs() -> list[GradedSong]:
    return read_rows(FOLDER / "graded-songs.jsonl", GradedSong)


def corpus_songs() -> list[Song]:
    return [_arranged(song) for song in read_rows(FOLDER / "songs.jsonl", _CorpusSong)]


def lines_of(songs: Iterable[Song]) -> list[CorpusLine]:
    return [
        CorpusLine(genre=song.genres[0], mood=song.mood, text=line.text)
        for song in songs
        for line in song.lines
    ]


def as_sections(song: _CorpusSong) -> tuple[Section, ...]:
    return tuple(
        Section(
            name=section.kind.title(),
            lines=tuple(SongLine(text=text) for text in section.lines),
            scheme=scheme_of(section.lines),
        )
        for section in song.sections
    )


def _arranged(song: _CorpusSong) -> Song:
    """The corpus writes a chorus once; it is sung after every other section."""
    sections = as_sections(song)
    chorus = [section.kind for section in sections].index(Kind.CHORUS)
    order = [at for index in range(len(sections)) if index != chorus for at in (index, chorus)]
    return Song(
        title=song.title,
        sections=sections,
        order=tuple(order),
        genres=(song.genre,),
        mood=song.mood,
    )


def folder_songs(shelf: Shelf, folder: Path, genre: str | None = None) -> list[Song]:
    """A song a .txt file. Its genre is its folder's name, unless one is given for all."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.casefold() == ".txt" and path.is_file() and not path.name.startswith(".")
    )
    genres = parse_genres(genre or "")
    songs = [song for path in files if (song := _read_song(path, genres or _genres(path, folder)))]
    if not songs:
        raise UserError(f"{folder} holds no lyrics: save each song there as a .txt file.")
    labelled = []
    for song in songs:
        vectors = shelf.get(Embedder)([line.text for line in song.lines])
        mood = max(Mood, key=lambda mood: shelf.get(Fit).of_mood(vectors, mood).mean())
        labelled.append(song.model_copy(update={"mood": mood}))
    return labelled


def _genres(path: Path, top: Path) -> tuple[Genre, ...]:
    for name in (*reversed(path.relative_to(top).parts[:-1]), top.resolve().name):
        with suppress(UserError):
            if genres := parse_genres(name):
                return genres
    raise UserError(f"I cannot tell the genre of {path}: give --genre, or name its folder for one.")


def _read_song(path: Path, genres: tuple[Genre, ...]) -> Song | None:
    rows = read_text_file(path).replace("’", "'").splitlines()
    # Blank rows divide sections. What the bot may never say, it should not learn.
    kept = (r for r in rows if not r.strip() or (prosody.words(r) and is_allowed(r, swearing=True)))
    lyrics = read_lyrics("\n".join(kept))
    if sum(len(section.lines) for section in lyrics.sections) < 2:
        log.warning("Skipping %r, which holds no song", path.name)
        return None
    title = lyrics.facts.get("title", path.stem.replace("_", " "))
    return Song(
        title=title, sections=lyrics.sections, order=lyrics.order, genres=genres, mood=Mood.WISTFUL
    )
