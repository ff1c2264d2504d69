"""The model-written lyrics and model-labelled grades that the shipped weights learn from."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from jamline.models.genres import Genre
from jamline.models.moods import Mood

FOLDER = Path(__file__).parent
GRADED = FOLDER / "graded.jsonl"

Row = TypeVar("Row", bound=BaseModel)


class CorpusLine(BaseModel, frozen=True):
    genre: Genre
    mood: Mood
    text: str


class GradedLine(CorpusLine, frozen=True):
    writer: str  # the lyricist that wrote it
    grade: int  # the rubric's: 0 broken, 1 passable, 2 keeper
    score: int | None = None  # from 0 to 5: each grade split in two

    @property
    def scores(self) -> range:
        if self.score is None:
            return range(2 * self.grade, 2 * self.grade + 2)
        return range(self.score, self.score + 1)


def read_rows(path: Path, kind: type[Row]) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [kind.model_validate_json(row) for row in file if row.strip()]


def corpus_lines() -> list[CorpusLine]:
    return read_rows(FOLDER / "lines.jsonl", CorpusLine)


def graded_lines() -> list[GradedLine]:
    return read_rows(GRADED, GradedLine)


def append_rows(path: Path, rows: Iterable[BaseModel]) -> None:
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(row.model_dump_json(exclude_none=True) + "\n" for row in rows)
