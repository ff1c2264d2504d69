import io

import numpy as np
import pytest
from PIL import Image

from jamline.models.hearing import Heard, Sound
from jamline.models.moods import Mood
from jamline.pipeline.mood_chart import draw_mood_chart
from jamline.pipeline.store import Clip


def chart(moods, pins=None, dots=()):
    clips = [
        Clip(10.0 * number, 10, heard(mood), 1 if mood else None)
        for number, mood in enumerate(moods)
    ]
    png = draw_mood_chart(clips, pins or {}, dots)
    return np.asarray(Image.open(io.BytesIO(png))).astype(int)


def heard(mood):
    if mood is None:
        return Heard(sound=Sound.SILENCE)
    return Heard(sound=Sound.MUSIC, mood=mood, valence=mood.place[0], arousal=mood.place[1])


def test_height_is_energy_colour_is_mood_and_a_pause_is_a_gap():
    pixels = chart([Mood.LONELY] * 5 + [None] * 5 + [Mood.FURIOUS] * 5)
    lonely, pause, furious = (pixels[:350, x] for x in (250, 580, 900))
    heights = [(np.ptp(column, axis=1) > 20).sum() for column in (pause, lonely, furious)]
    assert heights[0] == 0 < heights[1] < heights[2] / 2
    assert lonely[-20].argmax() == 2 and furious[-20].argmax() == 0


@pytest.mark.parametrize("clips", [1, 1800])
def test_pins_at_one_moment_are_all_drawn_in_a_jam_of_any_length(clips):
    def pin_ink(count):
        pins = {str(place): 10.0 * clips for place in range(count)}
        return (chart([Mood.WISTFUL] * clips, pins, [0])[:56] > 200).sum()

    assert pin_ink(5) > 4.5 * pin_ink(1) > 0
