import csv

import pytest

from jamline.models.errors import UserError
from jamline.training.sheets import Item, read_answers, write_sheet

ITEMS = [
    Item("Rain, rain; go", ("A", "B"), {"right": "A"}),
    Item('=She said "2"\nand left', ("A", "B"), {"right": "B"}),
    Item("Café, a", ("A", "B"), {"right": "B"}),
]


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_answers_come_back_as_spreadsheets_save_them(tmp_path, separator, encoding):
    path = write_sheet(tmp_path, "pick", "Pick one", ITEMS)
    header, *rows = rows_of(path)
    filled = [[number, text, " a" if "Rain" in text else "b", ""] for number, text, _ in rows]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["Mine"], [], header, *filled[::-1], []])
    answers = read_answers(tmp_path, "pick")
    assert sorted(answer for _, answer in answers) == ["A", "B", "B"]
    assert all(answer == item.key["right"] for item, answer in answers)


def test_a_sheet_holds_no_formula(tmp_path):
    assert not any(
        row[1][0] == "=" for row in rows_of(write_sheet(tmp_path, "pick", "Pick", ITEMS))
    )


@pytest.mark.parametrize("item", ITEMS)
def test_a_blank_answer_is_named_and_never_guessed(tmp_path, item):
    write_sheet(tmp_path, "pick", "Pick one", [item])
    with pytest.raises(UserError, match="number 1 needs one of A, B"):
        read_answers(tmp_path, "pick")
