"""How a song is laid out for the model, in training and in use alike.

    wistful country song: His Side Of The Boat
    country verse double
     eleven
    We bought it together in eighty and nine
     eleven rhyme line mine fine shine
    He paid for the motor, the trailer was mine

The model writes the form and each line's hints as well as the lines, so a genre's metres and
rhyme schemes are learned. A line that has to rhyme is shown the commonest words that would, and
may take any other. One that doubles some words has " twice" on a row before it. With no subject in
the heading, the title comes last.
"""

from collections.abc import Sequence

from jamline.models import prosody
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import LINE_END, Hints
from jamline.models.moods import Mood
from jamline.models.songs.doubling import doublings
from jamline.models.songs.rhymes import Ending, Rhymebook
from jamline.models.songs.schemes import FORMS, FREE
from jamline.models.songs.song import Kind, Section

SUBJECT = ":"
TITLE = "title:"
END = "end"
TWICE = " twice" + LINE_END

_RHYMES_SHOWN = 4


def heading(mood: Mood, genres: Sequence[Genre]) -> str:
    return f"{mood} {' '.join(genre.label for genre in genres)} song"


def subject(text: str) -> str:
    return f"{SUBJECT} {text}{LINE_END}" if text else LINE_END


def opening(genre: Genre, kind: Kind) -> str:
    return f"{genre.label} {kind}"


def form(scheme: str) -> str:
    return f" {FORMS.get(scheme, FREE)}"


def count(syllables: int) -> str:
    return str(Hints(syllables=syllables)).removesuffix(LINE_END)


def hints(syllables: int, ending: Ending) -> str:
    if ending.rhymes:
        return f"{count(syllables)} rhyme {' '.join(ending.rhymes[:_RHYMES_SHOWN])}{LINE_END}"
    return str(Hints(ending=ending.echo, syllables=syllables))


def announcement(text: str) -> str:
    return TWICE if doublings(text) else ""


def line(section: Section, place: int, book: Rhymebook) -> list[str]:
    text = section.lines[place].text
    ending = book.ending(section.scheme, section.texts[:place], place)
    return [hints(prosody.syllables(text), ending), announcement(text) + text + LINE_END]


def whole(section: Section, genre: Genre, book: Rhymebook) -> list[str]:
    """In the pieces that are tokenized one by one."""
    lines = (piece for place in range(len(section.lines)) for piece in line(section, place, book))
    return [opening(genre, section.kind), form(section.scheme) + LINE_END, *lines]


def piece_of_line(place: int) -> int:
    """Which of `whole`'s pieces holds a line's words."""
    return 3 + 2 * place
