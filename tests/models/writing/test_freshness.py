import json

import pytest

from jamline.models import prosody
from jamline.models.writing.habits import save_habits
from jamline.models.writing.twins import KNOWN_LINES, KnownLines, are_twins
from jamline.models.writing.wear import Wear
from jamline.training.corpus import corpus_lines

LINE = "Take your hands off my mother's coat"


@pytest.mark.parametrize(
    "twin",
    [
        "take your hands off my mothers coat!",
        "Take your hands off my father's coat",
        "Now take your hands off my mother's coat",
        "My mother's coat is in your hand",
    ],
)
def test_twins_are_spotted(twin):
    assert are_twins(LINE, twin)
    assert Wear([LINE, *["Something else again"] * 500]).forbids(twin)


def test_a_shared_word_makes_no_twin():
    assert not are_twins(LINE, "The rain got in my coat")


def test_an_opening_rests_and_then_returns():
    assert Wear([LINE]).forbids("Take your time")
    assert not Wear([LINE, *["Something else again"] * 30]).forbids("Take your time")


def test_recent_words_wear_most():
    wear = Wear(["The ditch froze", *["Something else again"] * 20, "Two coats, one hook"])
    assert (
        wear.cost("A coat of frost") > wear.cost("A ditch of frost") > wear.cost("A fleck of frost")
    )


def test_a_pet_word_costs_from_the_first_line_unless_the_band_asked_for_it():
    assert Wear([]).cost("Feed the grudge") > Wear([]).cost("Feed the heron") == 0
    assert Wear([], prosody.subjects("a grudge")).cost("Feed the grudge") == 0


def test_habits_are_what_is_written_more_often_than_the_corpus_has_it(tmp_path):
    corpus = ["Rain on the roof", "Snow on the road"] * 50
    save_habits(["Rain on the kettle", "Snow on the road"] * 50, corpus, tmp_path / "habits")
    assert list(json.loads((tmp_path / "habits").read_text())) == [prosody.stem("kettle")]


def test_the_shipped_fingerprints_cover_the_corpus():
    known = KnownLines(KNOWN_LINES)
    assert all(known.has_twin(line.text) for line in corpus_lines()[::-50])
    assert not known.has_twin("The accordion filed for bankruptcy in Lisbon")


def test_a_beginning_that_retraces_a_known_line_is_spotted_at_its_sixth_word(tmp_path):
    KnownLines.save([LINE], tmp_path / "known")
    known = KnownLines(tmp_path / "known")
    assert not known.is_retracing("Take your hands off my")
    assert known.is_retracing("Now take your hands off my mother's")
