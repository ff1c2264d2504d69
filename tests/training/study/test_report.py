import numpy as np
import pytest

from jamline.models.errors import UserError
from jamline.training.study.report import chance_by_round, report
from jamline.training.study.study import Choice
from tests.studies import saved_study


def test_picks_are_counted_by_engine_and_a_changed_mind_counts_once(tmp_path):
    study = saved_study(tmp_path, rounds=12)
    with pytest.raises(UserError, match="Nobody"):
        report(study)
    for number in range(12):
        for engine in ("cvae", "gan-cvae"):
            place = study.order("ana", number).index(engine)
            study.record(Choice(listener="ana", round=number, place=place))

    rows = report(study).splitlines()

    assert rows[0] == "Picks: 12. Listeners: 1. Rounds: 12."
    assert rows[1].split() == ["gan-cvae", "12", "100.0%"]
    assert "24.00, p = 6.1e-06" in rows[4]


def test_many_listeners_in_few_rounds_prove_little():
    assert chance_by_round(np.array([[100, 0]] * 3)) == pytest.approx(1 / 4, abs=0.02)


def test_each_engine_takes_each_place(tmp_path):
    study = saved_study(tmp_path, rounds=1)
    assert len({tuple(study.order(f"listener-{number}", 0)) for number in range(60)}) == 6
