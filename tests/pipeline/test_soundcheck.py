"""Everything here goes through real Opus, as it would on Discord."""

import numpy as np
import pytest

from jamline.pipeline.audio import RATE
from jamline.pipeline.soundcheck import Problem, Soundcheck
from tests.loopback.voice import rock_song, tone
from tests.pipeline.microphone import check, gate, in_a_room

SCALE = [220, 262, 294, 330, 392, 440]


def notes(pitches, held, rest=0, decay=0, release=0.005):
    """`decay` is in dB a second; a release falls 60 dB."""
    time = np.arange(round((held + rest) * RATE)) / RATE
    envelope = 10 ** (-decay * time / 20 - 3 * np.maximum(time - held, 0) / release)
    return np.concatenate(
        [envelope * sum(tone(p * n, held + rest, 0.2 / n) for n in (1, 2, 3)) for p in pitches]
    )


@pytest.mark.parametrize(
    "playing",
    [
        pytest.param(lambda: notes([220], 4), id="a drone"),
        pytest.param(lambda: notes(SCALE * 2, 0.1, 0.2), id="staccato"),
        pytest.param(lambda: notes([220] * 12, 0.15, 0.15), id="staccato on one note"),
        pytest.param(lambda: notes(SCALE, 0.5, 0.3), id="an organ with rests"),
        pytest.param(lambda: notes([220] * 5, 0.5, 0.3, 12, 0.15), id="a piano with rests"),
        pytest.param(lambda: in_a_room(notes([220] * 5, 0.5, 0.3, 12)), id="a damped guitar"),
        pytest.param(lambda: notes(SCALE[:3], 1.4, decay=60), id="notes that die away"),
        pytest.param(lambda: rock_song(0, 4)[0], id="a band"),
        pytest.param(lambda: rock_song(1, 4)[1], id="a rock guitar"),
    ],
)
def test_good_playing_passes(playing):
    report = check(playing())
    assert report.ok
    assert report.advice == ()
    assert report.summary.endswith("dB, no clipping, no dropouts")


@pytest.mark.parametrize(
    "playing",
    [
        pytest.param(lambda: gate(notes([220], 4), 0.7, 0.4), id="a drone, chopped"),
        pytest.param(lambda: gate(notes([220], 4), 0.6, 0.3, 0.02), id="a drone, ducked"),
        pytest.param(lambda: gate(notes(SCALE[:4], 1, decay=10), 0.5, 0.5), id="plucks, cut short"),
    ],
)
def test_suppression_is_named(playing):
    report = check(playing())
    assert report.problems == (Problem.GATED,)
    assert "Noise Suppression" in report.advice[0]


def test_holes_made_by_the_network_are_not_blamed_on_suppression():
    report = check(notes([220], 4), lost={*range(40, 55), *range(90, 105), *range(140, 155)})
    assert report.problems == (Problem.DROPOUTS,)
    assert report.lost == pytest.approx(45 / 200, abs=0.05)


def test_a_rare_loss_is_no_problem():
    assert check(notes([220], 2), lost={50}).ok


def test_level_is_that_of_the_playing_not_the_rests():
    report = check(np.concatenate([tone(440, 1, 0.1), np.zeros(3 * RATE)]))
    assert report.level == pytest.approx(-23, abs=0.5)


def test_clipping_is_told_from_loudness():
    band = rock_song(0, 2)[0]
    band /= np.abs(band).max()
    assert check(0.98 * band).ok
    assert check(4 * band).problems == (Problem.CLIPPING,)


def test_quiet_and_silent_players():
    assert check(tone(440, 1, 0.005)).problems == (Problem.QUIET,)
    assert check(tone(50, 1, 0.0003)).problems == (Problem.SILENT,)
    assert Soundcheck().report(1).summary == "no sound"
