import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models.ear.following import Evidence, follow
from jamline.models.ear.harmony import KEYS
from jamline.models.ear.rhythm import TEMPOS
from jamline.models.hearing import EarMemory, Sound
from jamline.models.moods import Mood
from jamline.training.ear.held_out import in_turn


def clip(place=(0.5, 0.5), bpm=100, key="A minor", sureness=12):
    tempos = -np.minimum((np.log(TEMPOS / bpm) / 0.01) ** 2, sureness)
    keys = sureness * (np.array(KEYS) == key)
    return Evidence(Sound.MUSIC, place, True, True, tempos, keys, np.zeros(24))


def test_a_wobble_is_smoothed_and_a_real_change_is_followed_at_once():
    _, wobble, change = in_turn([clip(), clip((0.7, 0.5)), clip((-0.6, -0.7), 137, "E major")])
    assert wobble.valence == 0.6
    assert (change.mood, change.key) == (Mood.LONELY, "E major")
    assert change.bpm == pytest.approx(137, rel=0.005)


def test_one_doubtful_clip_does_not_move_the_tempo_or_key():
    heard = in_turn([clip(), clip(), clip(bpm=200, key="C major", sureness=2)])[-1]
    assert (round(heard.bpm), heard.key) == (100, "A minor")


def test_tempo_and_key_outlast_a_break_but_not_two():
    free = replace(clip(), has_pulse=False, has_key=False)
    first, _, resting, gone = in_turn([free, clip(), free, free])
    assert (first.bpm, first.key, gone.bpm, gone.key) == (None, None, None, None)
    assert (round(resting.bpm), resting.key) == (100, "A minor")


def test_talk_ends_the_take():
    _, memory = follow(clip(), EarMemory())
    heard, memory = follow(replace(clip(), sound=Sound.SPEECH), memory)
    assert (heard.mood, heard.bpm, memory) == (None, None, EarMemory())


scale = st.floats(-1, 1)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.lists(st.builds(clip, st.tuples(scale, scale), st.floats(50, 220), st.sampled_from(KEYS)))
)
def test_the_memory_stays_small_and_the_mood_close(clips):
    memory = EarMemory()
    for evidence in clips:
        heard, memory = follow(evidence, EarMemory.model_validate_json(memory.model_dump_json()))
        assert len(memory.model_dump_json()) < 2000
        assert math.dist((heard.valence, heard.arousal), evidence.place) < 0.21
        assert heard.mood is Mood.nearest(heard.valence, heard.arousal)
