"""The shipped ear, through Discord's channel, on instruments that it never trained on."""

from dataclasses import replace

import numpy as np
import pytest

from jamline.models.ear import Ear
from jamline.models.hearing import EarMemory, Sound
from jamline.training.recordings import CLIP, cut_clips, read_samples
from jamline.training.render.channel import hiss, hum, through_discord
from jamline.training.render.composer import Piece, Style
from jamline.training.render.synth import SoundSources, render
from jamline.training.render.talk import conversation, synthesised

PIECE = Piece(seed=1, style=Style.SOLO, program=2, tonic=9, minor=True, bpm=66)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def hear(shelf):
    def last_heard(*clips):
        memory = EarMemory()
        for clip in clips:
            heard, memory = shelf.get(Ear).hear(clip, memory)
        return heard

    return last_heard


def test_minor_piano_is_dark_and_upbeat_organ_is_bright_at_once(hear, rng):
    piano = through_discord(render(PIECE, 10), rng)
    upbeat = replace(PIECE, style=Style.BAND, program=17, minor=False, bpm=140)
    dark, bright = hear(piano), hear(piano, through_discord(render(upbeat, 10), rng))
    assert dark.mood in {"grieving", "lonely", "wistful"} and dark.valence < 0
    assert bright.mood in {"euphoric", "playful"}


def test_tempo_and_key_with_the_players_apart(hear, rng):
    band = render(replace(PIECE, style=Style.BAND, tonic=2, bpm=112), 30, (0, 0.1, 0.3, 0.2))
    heard = hear(*cut_clips(through_discord(band, rng)))
    assert heard.bpm == pytest.approx(112, rel=0.02)
    assert heard.key == "D minor"


def test_drums_have_no_key_and_a_drone_has_no_tempo(hear):
    drums = hear(render(replace(PIECE, style=Style.DRUMS, bpm=120), 10))
    drone = hear(render(replace(PIECE, style=Style.FREE, program=50), 10))
    assert (drums.sound, drums.key) == (Sound.MUSIC, None)
    assert (drone.sound, drone.bpm) == (Sound.MUSIC, None)


def test_metal_is_fierce(hear):
    song = SoundSources().rock_songs / "sectoid" / "Metal madness"
    guitar, backing = (
        read_samples(song / f"{part}.ogg")[3 * CLIP : 4 * CLIP] for part in ("guitar", "song")
    )
    assert hear(guitar + backing).mood in {"furious", "defiant", "anxious"}


def test_the_level_does_not_matter_and_four_seconds_will_do(hear):
    loud = render(PIECE, 10)
    loud /= abs(loud).max()
    first, faint = hear(loud), hear((loud * 0.01 * 32768).round() / 32768)
    assert (faint.valence, faint.arousal) == pytest.approx((first.valence, first.arousal), abs=0.1)
    assert hear(loud[:64_000]).sound is Sound.MUSIC


def test_talk_is_speech(hear, rng):
    talk = conversation(lambda rng: synthesised("en-029", rng), rng)
    assert hear(through_discord(talk, rng)).sound is Sound.SPEECH


def test_hum_hiss_and_nothing_are_silence(hear, rng):
    click = np.zeros(CLIP, np.float32)
    click[5000] = 1
    for sound in (hum(CLIP, rng), hiss(CLIP, rng), click, np.zeros(CLIP, np.float32)):
        assert hear(sound).sound is Sound.SILENCE
