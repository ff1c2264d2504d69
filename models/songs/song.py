"""A song, and what a band may ask of a new one."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Self

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.moods import Mood
from jamline.models.values import Value

MOST_KEPT = 12
MOST_LINES = 100  # not counting repeated sections
MOST_PARTS = 40  # counting them


class Kind(StrEnum):
    VERSE = "verse"
    CHORUS = "chorus"
    BRIDGE = "bridge"


class SongLine(Value):
    text: str  # empty while it waits to be written
    locked: bool = False


class Section(Value):
    name: str  # such as "Verse 2"
    lines: tuple[SongLine, ...]
    scheme: str = ""  # a letter a line: see `schemes`

    @property
    def kind(self) -> Kind:
        if re.match(r"chorus|hook|refrain", self.name, re.IGNORECASE):
            return Kind.CHORUS
        return Kind.VERSE if self.name.casefold().startswith("verse") else Kind.BRIDGE

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    def with_line(self, place: int, line: SongLine) -> Self:
        lines = (*self.lines[:place], line, *self.lines[place + 1 :])
        return self.model_copy(update={"lines": lines})


class Song(Value):
    """A repeated section is held once, so that changing a chorus changes it everywhere."""

    title: str
    sections: tuple[Section, ...]  # in the order that they are first sung
    order: tuple[int, ...]  # places in `sections`, as sung
    genres: tuple[Genre, ...]
    mood: Mood
    theme: str = ""
    avoid: tuple[str, ...] = ()
    take: int | None = None
    key: str | None = None
    bpm: float | None = None

    @property
    def sung(self) -> list[Section]:
        return [self.sections[index] for index in self.order]

    @property
    def sung_texts(self) -> list[str]:
        return [text for section in self.sung for text in section.texts]

    @property
    def locked(self) -> set[int]:
        return {number for number, line in enumerate(self.lines, 1) if line.locked}

    @property
    def lines(self) -> list[SongLine]:
        """Line number 1 comes first."""
        return [line for section in self.sections for line in section.lines]

    def numbered(self) -> Iterator[tuple[Section, range | None]]:
        """Each section as sung, with its lines' numbers, or None where it is a repeat."""
        seen, first = set(), 1
        for index in self.order:
            section = self.sections[index]
            if index in seen:
                yield section, None
            else:
                seen.add(index)
                yield section, range(first, first := first + len(section.lines))

    def locate(self, number: int) -> tuple[int, int]:
        """A line's section, and its place there."""
        places = [(at, n) for at, each in enumerate(self.sections) for n in range(len(each.lines))]
        if not 1 <= number <= len(places):
            raise UserError(
                f"This song's lines are numbered 1 to {len(places)}: choose among them."
            )
        return places[number - 1]

    def find_section(self, typed: str) -> int:
        """Reads "Verse 2", "verse2", "v2" or "chorus"."""
        wanted = _name_parts(typed)
        names = [_name_parts(section.name) for section in self.sections]
        matches = [at for at, name in enumerate(names) if name == wanted] or [
            at
            for at, (word, number) in enumerate(names)
            if wanted[0] and word.startswith(wanted[0]) and wanted[1] in ("", number)
        ]
        if len(matches) != 1:
            choices = ", ".join(section.name for section in self.sections)
            raise UserError(f"Name one of this song's sections: {choices}.")
        return matches[0]

    def with_section(self, index: int, section: Section) -> Self:
        sections = (*self.sections[:index], section, *self.sections[index + 1 :])
        return self.model_copy(update={"sections": sections})

    def with_line(self, number: int, line: SongLine) -> Self:
        index, place = self.locate(number)
        return self.with_section(index, self.sections[index].with_line(place, line))


class SongOrder(Value):
    genres: tuple[Genre, ...]
    mood: Mood | None = None  # None: whichever suits the words given
    theme: str = ""
    start: str = ""  # the song's first words
    kept: tuple[str, ...] = ()  # word for word; the first is the hook
    avoid: tuple[str, ...] = ()
    bpm: float | None = None


def _name_parts(name: str) -> tuple[str, str]:
    joined = "".join(prosody.words(name))
    word = joined.rstrip("0123456789")
    return word, joined[len(word) :]
