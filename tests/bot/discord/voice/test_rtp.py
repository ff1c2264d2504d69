import struct

from hypothesis import given, settings
from hypothesis import strategies as st
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as encrypt

from jamline.bot.discord.voice.rtp import open_packet
from jamline.pipeline.mixer import Packet
from tests.loopback.voice.packets import seal

KEY = bytes(range(32))
fuzz = settings(max_examples=150, deadline=None, derandomize=True, database=None)
u32 = st.integers(0, 2**32 - 1)
packets = st.builds(Packet, u32, st.integers(0, 2**16 - 1), st.binary(min_size=1, max_size=400))
shapes = st.fixed_dictionaries(
    {
        "csrcs": st.integers(0, 15),
        "words": st.integers(0, 20),
        "padding": st.integers(0, 255),
        "marker": st.integers(0, 1),
    }
)


def sealed(packet, ssrc=7, **shape):
    return seal(KEY, 1, ssrc, packet.sequence, packet.timestamp, packet.payload, **shape)


@fuzz
@given(packets, u32, shapes)
def test_every_header_shape_opens(packet, ssrc, shape):
    assert open_packet(sealed(packet, ssrc, **shape), KEY) == (ssrc, packet)


@fuzz
@given(packets, shapes, u32, st.integers(0, 7))
def test_a_flipped_bit_or_a_cut_is_refused(packet, shape, place, bit):
    datagram = bytearray(sealed(packet, **shape))
    place %= len(datagram)
    assert open_packet(bytes(datagram[:place]), KEY) is None
    datagram[place] ^= 1 << bit
    assert open_packet(bytes(datagram), KEY) is None


@fuzz
@given(st.integers(0, 255), st.sampled_from([120, 248, 200, 201, 2]), st.binary(max_size=120))
def test_noise_is_refused(first, kind, rest):
    assert open_packet(bytes([first, kind]) + rest, KEY) is None


@fuzz
@given(st.integers(0, 2**16 - 1) | st.integers(0, 9), st.binary(max_size=40))
def test_authentic_packets_that_lie_about_their_lengths_give_only_their_own_bytes(words, body):
    header = struct.pack(">BBHIIHH", 0xB0, 120, 1, 2, 3, 0xBEDE, words)
    opened = open_packet(header + encrypt(body, header, bytes(24), KEY) + bytes(4), KEY)
    if body and 4 * words + body[-1] < len(body):
        assert opened[1].payload == body[4 * words : len(body) - body[-1]]
    else:
        assert opened is None
