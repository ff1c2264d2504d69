import numpy as np
import pytest

from jamline.bot.discord.voice.opus import LONGEST_PACKET, OpusDecoder
from tests.bot.discord.voice.hearing import loudness
from tests.loopback.voice import encode, tone
from tests.loopback.voice.packets import SILENCE


@pytest.mark.parametrize("layout", ["mono", "stereo"])
@pytest.mark.parametrize("milliseconds", [2.5, 10, 20, 60, 120])
def test_every_packet_length_decodes_to_mono(milliseconds, layout):
    decoder = OpusDecoder()
    frames = [decoder.decode(packet) for packet in encode(tone(440, 0.6), milliseconds, layout)]
    assert {len(frame) for frame in frames} == {milliseconds * 48}
    assert loudness(np.concatenate(frames), 440) == pytest.approx(0.25, rel=0.15)


@pytest.mark.parametrize("length", [1, 500, 960, 4800])
def test_concealment_carries_the_note_on(length):
    decoder = OpusDecoder()
    for packet in encode(tone(1000, 0.5)):
        decoder.decode(packet)
    concealed = decoder.conceal(length)
    assert len(concealed) == length
    assert length == 1 or loudness(concealed[:480], 1000) > 0.15


def test_a_silence_frame_is_silent():
    assert OpusDecoder().decode(SILENCE).tolist() == [0] * 960


def test_garbage_does_no_lasting_harm():
    decoder, random = OpusDecoder(), np.random.default_rng(0)
    for size in random.integers(0, 300, 1000):
        assert len(decoder.decode(random.bytes(size))) <= LONGEST_PACKET
    after = np.concatenate([decoder.decode(packet) for packet in encode(tone(440, 1))])
    assert loudness(after[24_000:], 440) == pytest.approx(0.25, rel=0.1)
