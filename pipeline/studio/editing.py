"""Changes that people make to a song by hand."""

import re
from pathlib import Path

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.songs.schemes import holds, scheme_of
from jamline.models.songs.song import MOST_LINES, MOST_PARTS, Section, Song, SongLine
from jamline.models.songs.text import read_lyrics
from jamline.pipeline.store.text import one_line, typed

LONGEST_SONG = 30_000  # characters
LONGEST_TITLE = 120
_LARGEST_FILE = 200_000  # bytes
_LONGEST_NAME = 30
_KEY = re.compile(r"([A-G])([#b]?)\s*(m|min|minor|maj|major|)", re.IGNORECASE)
_TEMPO = re.compile(r"([1-9]\d{1,2}(?:[.,]\d+)?)\s*(?:bpm)?", re.IGNORECASE)


def read_text_file(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise UserError(f"{path} is too long for a song: keep one song to a file.")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it again as UTF-8.") from None
    except OSError as error:
        raise UserError(f"I cannot read {path}: {error.strerror}.") from None


def typed_line(text: str, *, swearing: bool) -> str:
    text = typed(text, "line", swearing=swearing)
    if not prosody.words(text):
        raise UserError("Write the line in words.")
    return text


def typed_title(text: str, *, swearing: bool) -> str:
    return typed(text, "title", longest=LONGEST_TITLE, swearing=swearing)


def line_numbers(song: Song, text: str) -> set[int]:
    """Reads "3", "1, 5-8" or a section's name."""
    if re.search(r"[^\W\d]", text):
        wanted = song.sections[song.find_section(text)]
        return {
            n for section, numbers in song.numbered() if section is wanted for n in numbers or ()
        }
    spans = re.findall(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?", text)
    if not spans:
        raise UserError('Give the lines by number, as in "1, 5-8", or name a section.')
    numbers: set[int] = set()
    for first, last in spans:
        low, high = sorted((int(first), int(last or first)))
        song.locate(low), song.locate(high)
        numbers.update(range(low, high + 1))
    return numbers


def with_locks(song: Song, numbers: set[int]) -> Song:
    """With exactly these lines locked."""
    for number, line in enumerate(song.lines, 1):
        song = song.with_line(number, SongLine(text=line.text, locked=number in numbers))
    return song


def with_text(song: Song, number: int, text: str) -> Song:
    song = song.with_line(number, SongLine(text=text))
    index, _ = song.locate(number)
    section = song.sections[index]
    if holds(section.texts, section.scheme):
        return song
    return song.with_section(index, section.model_copy(update={"scheme": scheme_of(section.texts)}))


def edited(song: Song, text: str, *, swearing: bool) -> Song:
    """The song as retyped. Lines that are still there keep their locks."""
    too_long = UserError(f"Keep a song to {MOST_LINES} lines and {MOST_PARTS} sections.")
    if len(text) > LONGEST_SONG:
        raise too_long
    lyrics = read_lyrics("\n".join(map(one_line, text.removeprefix("\ufeff").splitlines())))
    count = sum(len(section.lines) for section in lyrics.sections)
    if count > MOST_LINES or len(lyrics.order) > MOST_PARTS:
        raise too_long
    if not count:
        raise UserError("That leaves the song with no lines, so I have not changed it.")
    locked = {line.text for line in song.lines if line.locked}
    schemes = {tuple(section.texts): section.scheme for section in song.sections}
    sections = tuple(
        Section(
            name=typed(section.name, "heading", longest=_LONGEST_NAME, swearing=swearing),
            lines=tuple(
                SongLine(text=typed(each, "line", swearing=swearing), locked=each in locked)
                for each in section.texts
            ),
            scheme=schemes.get(tuple(section.texts), section.scheme),
        )
        for section in lyrics.sections
    )
    facts = lyrics.facts
    changes = {
        "title": typed_title(facts.get("title", song.title), swearing=swearing),
        "key": _read_key(facts["key"]) if "key" in facts else song.key,
        "bpm": _read_tempo(facts["tempo"], song.bpm) if "tempo" in facts else song.bpm,
    }
    return song.model_copy(update=changes | {"sections": sections, "order": lyrics.order})


def _read_key(text: str) -> str:
    if not (key := _KEY.fullmatch(text.replace("♯", "#").replace("♭", "b"))):
        raise UserError('Write the key like "Key: A minor" or "Key: Bb".')
    minor = key[3] == "m" or key[3].casefold().startswith("min")
    return f"{key[1].upper()}{key[2].lower()} {'minor' if minor else 'major'}"


def _read_tempo(text: str, before: float | None) -> float:
    if not (tempo := _TEMPO.fullmatch(text)):
        raise UserError('Write the tempo like "Tempo: 84 bpm".')
    bpm = float(tempo[1].replace(",", "."))
    return before if before and round(before) == bpm else bpm
