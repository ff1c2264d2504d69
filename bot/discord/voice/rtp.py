"""Opens Discord's RTP packets (mode aead_xchacha20_poly1305_rtpsize), and spots replays."""

import struct

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as decrypt
from nacl.exceptions import CryptoError

from jamline.pipeline.mixer import Packet, distance

HEADER = struct.Struct(">BBHII")
OPUS = 120
TAG_AND_NONCE = 16 + 4
NONCE_PADDING = bytes(20)
REMEMBERED = 1024  # packets a stream


def open_packet(datagram: bytes, key: bytes) -> tuple[int, Packet] | None:
    """The SSRC and content of an authentic audio packet; None for anything else."""
    if len(datagram) < HEADER.size + TAG_AND_NONCE:
        return None
    flags, kind, sequence, timestamp, ssrc = HEADER.unpack_from(datagram)
    if flags >> 6 != 2 or kind & 0x7F != OPUS:  # RTCP shares the socket
        return None
    extended, padded = flags & 0x10, flags & 0x20
    clear = HEADER.size + 4 * (flags & 0x0F) + (4 if extended else 0)
    if len(datagram) < clear + TAG_AND_NONCE:
        return None
    try:
        body = decrypt(datagram[clear:-4], datagram[:clear], datagram[-4:] + NONCE_PADDING, key)
    except CryptoError:
        return None
    start = 4 * int.from_bytes(datagram[clear - 2 : clear]) if extended else 0
    end = len(body) - (body[-1] if padded and body else 0)
    return (ssrc, Packet(timestamp, sequence, body[start:end])) if start < end else None


class History:
    """One stream's recent packets."""

    def __init__(self) -> None:
        self._timestamps = [-1] * REMEMBERED
        self._newest: int | None = None

    def is_repeat(self, packet: Packet) -> bool:
        slot = packet.sequence % REMEMBERED
        repeat = self._timestamps[slot] == packet.timestamp
        self._timestamps[slot] = packet.timestamp
        return repeat

    def advances(self, packet: Packet) -> bool:
        """Whether this is the newest so far, as a replay too old to be remembered is not."""
        if self._newest is not None and distance(packet.timestamp, self._newest, 32) <= 0:
            return False
        self._newest = packet.timestamp
        return True
