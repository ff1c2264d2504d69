"""Blind sheets: a shuffled CSV for a grader, and a key that the grader does not see."""

import csv
import json
import random
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from scipy.stats import binomtest

from jamline.models.errors import UserError

GRADES = ("0", "1", "2")
RUBRIC = (
    "Grade each line. 2, keeper: it makes sense, literally or as an image, sings naturally, and"
    " has something in it (a picture, a turn, a hook, a true feeling), so that a demanding"
    " songwriter would write it down. 1, passable: it makes sense but is flat, generic or a"
    " cliche. 0, broken: ungrammatical, cut off, self-contradictory, or nonsense that does not"
    " work as an image."
)

_NUMBER = re.compile(r'"?(\d+)"?([,;\t])')


@dataclass(frozen=True, slots=True)
class Item:
    question: str  # all that the grader sees
    choices: tuple[str, ...]
    key: dict[str, str]  # what is hidden: its group, the right answer and so on


def write_sheet(folder: Path, name: str, task: str, items: Sequence[Item], seed: int = 0) -> Path:
    """Writes NAME.csv, whose last column the grader fills in, and keys/NAME.json."""
    items = random.Random(seed).sample(items, len(items))
    (folder / "keys").mkdir(parents=True, exist_ok=True)
    key = json.dumps([asdict(item) for item in items])
    (folder / "keys" / f"{name}.json").write_text(key, "utf-8")
    path = folder / f"{name}.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["number", task, "answer"])
        for number, item in enumerate(items, 1):
            question = " / ".join(item.question.splitlines())
            # A spreadsheet would run a cell that starts like a formula.
            sheet.writerow([number, re.sub(r"^(?=\s*[=+@-])", "'", question), ""])
    return path


def read_answers(folder: Path, name: str) -> list[tuple[Item, str]]:
    """Each item with its answer: from the row of NAME.csv that has its number."""
    path = folder / f"{name}.csv"
    try:
        saved = json.loads((folder / "keys" / f"{name}.json").read_text("utf-8"))
        # Only numbers and answers are read, and those are ASCII in any spreadsheet's encoding.
        rows = path.read_text("ascii", "ignore").replace("\0", "").splitlines()
    except FileNotFoundError as error:
        raise UserError(f"{error.filename} is missing: write the sheets first.") from None
    given = {}
    for row in rows:
        if start := _NUMBER.match(row):
            cells = next(csv.reader([row], delimiter=start[2]))
            # A grader may leave the questions out, and give only numbers and answers.
            given[int(start[1])] = cells[:3][-1].strip().casefold().removesuffix(".0")
    answered = []
    for number, fields in enumerate(saved, 1):
        item = Item(fields["question"], tuple(fields["choices"]), fields["key"])
        choices = {choice.casefold(): choice for choice in item.choices}
        if given.get(number) not in choices:
            raise UserError(
                f"In {path}, number {number} needs one of {', '.join(item.choices)} as its answer."
            )
        answered.append((item, choices[given[number]]))
    return answered


def share(hits: Sequence[bool]) -> str:
    """Such as "62% (57 to 67) of 300", with a 95% interval."""
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits) / len(hits):.1%} ({100 * low:.0f} to {100 * high:.0f}) of {len(hits)}"
