import csv

from jamline.training.corpus import append_rows
from jamline.training.study.comparison import Offer, table, write_sheets


def fill_in(path, answer):
    with path.open(encoding="utf-8-sig", newline="") as file:
        heading, *rows = csv.reader(file)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([heading, *([n, text, answer(text)] for n, text, _ in rows)])


def test_blind_answers_come_back_to_their_engines(tmp_path):
    for engine, word in [("default", "gold"), ("cvae", "tin")]:
        offers = [
            Offer(
                clip=str(n),
                ratings="Sad.",
                seconds=1,
                distinct=80,
                lines={"shipped": f"{word} {n}"},
            )
            for n in range(8)
        ]
        append_rows(tmp_path / f"{engine}.jsonl", offers)

    grades, picks = write_sheets(tmp_path)

    assert "cvae" not in grades.read_text("utf-8") + picks.read_text("utf-8")
    assert "A: gold" in picks.read_text("utf-8") and "B: gold" in picks.read_text("utf-8")
    fill_in(grades, lambda text: 2 * text.startswith("gold"))
    fill_in(picks, lambda text: text.partition(": gold")[0][-1])
    default, cvae = (row.strip("| ").split(" | ") for row in table(tmp_path).splitlines()[2:])
    assert (default[0], default[5][:6], default[6]) == ("`default`", "100.0%", "8")
    assert (cvae[0], cvae[5][:4], cvae[6]) == ("`cvae`", "0.0%", "0")
