import wave

import pytest

from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE
from jamline.models.steering import Engine
from jamline.training.render.composer import Piece, Style
from jamline.training.render.synth import render
from jamline.training.study.offers import read_engines
from jamline.training.study.preparing import prepare
from jamline.training.study.study import Study


def test_only_music_gets_a_round_with_a_line_from_each_engine(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr("jamline.training.study.offers.CANDIDATES", 12)
    music = render(Piece(1, Style.BAND, 0, 0, False, 110), 10)
    take, folder = tmp_path / "take.wav", tmp_path / "study"
    with wave.open(str(take), "wb") as file:
        file.setparams((1, 2, EAR_RATE, 0, "NONE", ""))
        file.writeframes(bytes(20 * EAR_RATE) + (music * 32767).astype("<i2").tobytes())
    engines = read_engines(["CVAE, gan_cvae"])

    prepare(shelf, [take], engines, folder, seed=0)

    (found,) = Study(folder).plan.rounds
    assert (found.start, list(found.lines)) == (10, [Engine.CVAE, Engine.GAN_CVAE])
    with wave.open(str(folder / "0.wav")) as copy:
        assert copy.getnframes() == 20 * copy.getframerate()
    with pytest.raises(UserError, match="already holds a study"):
        prepare(shelf, [take], engines, folder, seed=0)
