import wave

import numpy as np
import pytest
from typer.testing import CliRunner

import jamline.bot.cli.lyricjam  # noqa: F401
from jamline.bot.cli.groups import app
from jamline.models.engines import Brief, Order
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import Hints
from jamline.models.lyricjam import LyricJam
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine, Steering
from jamline.training.lyricjam.catalogue import read_catalogue


def record(path, seconds):
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(8000 * seconds) / 3)).astype("<i2").tobytes())


def test_lines_go_with_the_clips_that_they_are_sung_in(tmp_path):
    record(tmp_path / "album" / "Night Bus.WAV", 22)
    (tmp_path / "album" / "night bus.en.LRC").write_text(
        "[00:01]Early words\n[00:03]\n[00:16]" + "la " * 30
    )
    for litter in ("._Night Bus.wav", ".DS_Store", "cover.jpg", "notes.txt"):
        (tmp_path / "album" / litter).write_bytes(b"\0")

    pairs = read_catalogue(tmp_path)

    assert len(pairs.spectrograms) == 4  # from 0, 5, 10 and 12 s
    assert pairs.lines == ["Early words", *[" ".join(["la"] * 15)] * 2]
    assert pairs.clips == [[0], [3], [3]]


def test_every_problem_is_named_at_once(tmp_path):
    record(tmp_path / "bare.wav", 2)
    record(tmp_path / "short.wav", 2)
    (tmp_path / "broken.mp3").write_text("not audio")
    for name in ("orphan", "short", "broken"):
        (tmp_path / f"{name}.lrc").write_text("[02:00.00]Words")
    with pytest.raises(UserError) as raised:
        read_catalogue(tmp_path)
    for problem in (
        "bare.wav has no lyrics",
        "orphan.lrc has no recording",
        "lasts 2 s",
        "broken.mp3",
    ):
        assert problem in str(raised.value)


def test_a_band_trains_on_its_songs_and_gets_its_own_words(tmp_path):
    record(tmp_path / "songs" / "one.wav", 5)
    (tmp_path / "songs" / "one.lrc").write_text("[00:01]Harbour ghosts\n[00:03]Ghosts harbour")
    model = tmp_path / "model"
    command = f"train lyricjam {tmp_path / 'songs'} -o {model} --epochs 8 --sound-epochs 1"

    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)

    assert f"JAMLINE_LYRICJAM_DIR={model}" in result.output
    orders = (Order(Mood.TENDER, Genre.FOLK, Hints(), 20),)
    brief = Brief(orders, Steering(engine=Engine.CVAE), 0, np.ones(64_000, np.float32))
    drafts = LyricJam(Shelf(ModelOptions(lyricjam_dir=model))).write(brief)
    assert {word for draft in drafts for word in draft.text.lower().split()} == {
        "harbour",
        "ghosts",
    }
    with pytest.raises(UserError, match="already holds"):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
