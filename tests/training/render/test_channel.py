import numpy as np
import pytest
from scipy.signal import correlate

from jamline.training.render.channel import through_opus

TONE = (0.3 * np.sin(np.arange(32_000) ** 1.2 / 40)).astype(np.float32)


def test_opus_keeps_the_sound_and_its_length():
    heard = through_opus(TONE, 0, np.random.default_rng(0))
    assert len(heard) == len(TONE)
    assert correlate(heard, TONE).max() / (TONE @ TONE) == pytest.approx(1, abs=0.05)


def test_lost_packets_leave_gaps():
    heard = through_opus(TONE, 0.3, np.random.default_rng(0))
    assert np.mean(abs(heard.reshape(-1, 320)[:, 100:220]).max(1) < 0.01) == pytest.approx(
        0.3, abs=0.1
    )
