"""A round of grading: draws lines for graders, and adds their grades to the corpus."""

import random
from itertools import product
from pathlib import Path

from jamline.models.engines import Brief, Order
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.lyricist.engine import DefaultLyricist
from jamline.models.lyricist.prompts import Hints
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.models.writing.twins import fingerprints
from jamline.models.writing.wishes import meets, tidy
from jamline.training.corpus import GRADED, GradedLine, append_rows, corpus_lines, graded_lines
from jamline.training.sheets import Item, read_answers, write_sheet

_SHEET = "round"
_SCALE = (
    "Score each line: 0 plainly broken, 1 just broken, 2 flat, 3 nearly a keeper, 4 keeper,"
    " 5 a keeper to fight for"
)
_STARTED = 200


def draw_round(shelf: Shelf, folder: Path, each: int, seed: int) -> Path:
    """A sheet of the lyricist's `each` best new lines for every mood and genre."""
    rng = random.Random(seed)
    seen = set().union(*(fingerprints(line.text) for line in (*corpus_lines(), *graded_lines())))
    items: list[Item] = []
    for mood, genre in product(Mood, Genre):
        brief = Brief((Order(mood, genre, Hints(), _STARTED),), Steering(), rng.getrandbits(63))
        drafts = shelf.get(DefaultLyricist).write(brief)
        fresh = []
        for draft in sorted(drafts, key=lambda draft: -(draft.quality or 0)):
            text = tidy(draft.text)
            if text and meets(text, Steering(), None) and seen.isdisjoint(fingerprints(text)):
                seen |= fingerprints(text)
                fresh.append(Item(text, tuple("012345"), {"mood": mood, "genre": genre}))
        items += fresh[:each]
    return write_sheet(folder, _SHEET, _SCALE, items, seed)


def add_round(folder: Path, writer: str) -> int:
    if any(line.writer == writer for line in graded_lines()):
        raise UserError(f'The corpus already holds grades named "{writer}": choose another name.')
    lines = [
        GradedLine(
            genre=Genre(item.key["genre"]),
            mood=Mood(item.key["mood"]),
            text=item.question,
            writer=writer,
            grade=int(answer) // 2,
            score=int(answer),
        )
        for item, answer in read_answers(folder, _SHEET)
    ]
    append_rows(GRADED, lines)
    return len(lines)
