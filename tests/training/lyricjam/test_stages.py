import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from jamline.models.errors import UserError
from jamline.models.lyricjam.networks import ENGINES, Networks, Sizes
from jamline.models.lyricjam.spectrogram import spectrogram
from jamline.training.lyricjam.pairs import Pairs
from jamline.training.lyricjam.stages import Recipe, Trainer

CPU = torch.device("cpu")
WORDS = (["stone", "cellar", "mud", "iron"], ["lark", "cloud", "kite", "spark"])
TOY = Recipe(
    sound_epochs=25, text_epochs=12, sound_rate=2e-3, text_rate=2e-2, sizes=Sizes(4, 16, 8)
)


def sound(kind, seed):
    """A low hum or a high whistle."""
    rng = np.random.default_rng(seed)
    hertz = rng.uniform(*[(100, 200), (3000, 4000)][kind])
    wave = np.sin(2 * np.pi * hertz * np.arange(16_000) / 16_000)
    return spectrogram((wave + rng.normal(0, [0.01, 0.3][kind], 16_000)).astype(np.float32))


def toy_pairs(shuffled=False):
    rng = random.Random(0)
    lines = [" ".join(rng.choices(WORDS[number % 2], k=3)) for number in range(256)]
    clips = [[number % 8] for number in range(256)]
    if shuffled:
        rng.shuffle(clips)
    return Pairs(torch.stack([sound(seed % 2, seed) for seed in range(8)]), lines, clips)


@pytest.mark.parametrize(("shuffled", "least", "most"), [(False, 0.9, 1), (True, 0.35, 0.65)])
def test_each_engine_links_sound_to_words_only_if_the_pairs_do(tmp_path, shuffled, least, most):
    Trainer(toy_pairs(shuffled), TOY, CPU).train(tmp_path, print)
    networks = Networks.load(tmp_path)
    for engine in ENGINES:
        fitting = [
            word in WORDS[kind]
            for kind in (0, 1)
            for line in networks.write(engine, sound(kind, seed=99), 100, seed=kind)
            for word in line.lower().split()
        ]
        assert least <= np.mean(fitting) <= most, engine


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("jamline.training.lyricjam.journal._REPORT_SECONDS", 0)
    pairs, recipe = toy_pairs(), replace(TOY, sound_epochs=1, text_epochs=2, gan_epochs=1)
    whole, broken, said = tmp_path / "whole", tmp_path / "broken", []
    Trainer(pairs, recipe, CPU).train(whole, print)

    def interrupt(message):
        if message.startswith("cvae-spec: epoch 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Trainer(pairs, recipe, CPU).train(broken, interrupt, save_seconds=0)
    with pytest.raises(UserError, match="other data or settings"):
        Trainer(pairs, replace(recipe, text_epochs=3), CPU).train(broken, print)
    Trainer(pairs, recipe, CPU).train(broken, said.append)

    assert said[1].startswith("cvae-spec: epoch 2")
    torch.testing.assert_close(*(Networks.load(path).state_dict() for path in (whole, broken)))
    assert not (broken / "checkpoint.pt").exists()
    for stage in ("spectrogram", *ENGINES):
        with Image.open(broken / f"loss-{stage}.png") as plot:
            assert len(plot.getcolors(10_000)) > 3
