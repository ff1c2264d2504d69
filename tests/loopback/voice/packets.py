"""RTP packets as Discord's voice servers send them."""

import struct

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as encrypt

SILENCE = b"\xf8\xff\xfe"


def seal(key, nonce, ssrc, sequence, timestamp, frame, *, csrcs=0, words=0, padding=0, marker=0):
    """One datagram. `words` is the header extension's length; 0 leaves the extension out."""
    first = 0x80 | bool(padding) << 5 | bool(words) << 4 | csrcs
    header = struct.pack(
        ">BBHII", first, marker << 7 | 120, sequence % 2**16, timestamp % 2**32, ssrc
    )
    header += b"csrc" * csrcs
    if words:
        header += b"\xbe\xde" + words.to_bytes(2)
    body = b"word" * words + frame + bytes([padding]) * padding
    tail = (nonce % 2**32).to_bytes(4)
    return header + encrypt(body, header, tail + bytes(20), key) + tail
