"""The model-written lyrics and model-labelled grades that the shipped weights learn from."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from jamline.models.genres import Genre
from jamline.models.moods import Mood

FOLDER = Path(__file__).parent

Row = TypeVar("Row", bound=BaseModel)


class CorpusLine(BaseModel, frozen=True):
    genre: Genre
    mood: Mood
    text: str


def read_rows(path: Path, kind: type[Row]) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [kind.model_validate_json(row) for row in file if row.strip()]


def corpus_lines() -> list[CorpusLine]:
    return read_rows(FOLDER / "lines.jsonl", CorpusLine)
