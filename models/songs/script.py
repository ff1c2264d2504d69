"""How a song is laid out for the model, in training and in use alike.

    wistful country song: His Side Of The Boat
    country verse double
     eleven
    We bought it together in eighty and nine
     eleven ending mine
    He paid for the motor, the trailer was mine

The model writes the form and each line's hints as well as the lines, so a genre's metres and
rhyme schemes are learned. With no subject in the heading, the title comes last.
"""

from collections.abc import Sequence

from jamline.models import prosody
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import LINE_END, Hints
from jamline.models.moods import Mood
from jamline.models.songs.schemes import FORMS, FREE, last_word, links
from jamline.models.songs.song import Kind, Section

SUBJECT = ":"
TITLE = "title:"
END = "end"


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


def ending(word: str | None) -> str:
    """What stands between a line's count and the line."""
    return str(Hints(ending=word))


def hints(text: str, *, is_answer: bool) -> str:
    return count(prosody.syllables(text)) + ending(last_word(text) if is_answer else None)


def line(section: Section, place: int) -> list[str]:
    text = section.lines[place].text
    is_answer = any(place == answer for _, answer in links(section.scheme))
    return [hints(text, is_answer=is_answer), text + LINE_END]


def whole(section: Section, genre: Genre) -> list[str]:
    """In the pieces that are tokenized one by one."""
    lines = (piece for place in range(len(section.lines)) for piece in line(section, place))
    return [opening(genre, section.kind), form(section.scheme) + LINE_END, *lines]
