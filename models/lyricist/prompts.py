"""How the lyricist is asked for a line, in training and in use alike."""

from dataclasses import dataclass

from jamline.models.genres import Genre
from jamline.models.moods import Mood

LINE_END = "\n"
# One token each, which digits are not.
_COUNTS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905


def heading(mood: Mood, genre: Genre) -> str:
    return f"{mood} {genre.label} lyric"


@dataclass(frozen=True, slots=True)
class Hints:
    """Wishes for one line. The model mostly follows them; code must check what has to hold."""

    word: str | None = None
    ending: str | None = None
    syllables: int | None = None

    def __str__(self) -> str:
        count = f" {_COUNTS[min(self.syllables, len(_COUNTS)) - 1]}" if self.syllables else ""
        word = f" about {self.word}" if self.word else ""
        ending = f" ending {self.ending}" if self.ending else ""
        return count + word + ending + LINE_END
