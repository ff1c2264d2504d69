"""The few MLS structures (RFC 9420) that a delivery service writes or reads."""

from io import BytesIO

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

PUBLIC_MESSAGE = b"\0\1\0\1"
EXTERNAL_PROPOSAL = b"\2\0\0\0\0" + b"\0" + b"\2"  # sender, no authenticated data, content type


def vector(data):
    size = len(data)
    if size < 64:
        return size.to_bytes(1) + data
    if size < 16_384:
        return (size | 0x4000).to_bytes(2) + data
    return (size | 0x8000_0000).to_bytes(4) + data


def add(key_package):
    return b"\0\1" + key_package


def remove(leaf):
    return b"\0\3" + leaf.to_bytes(4)


class ExternalSender:
    """The server's identity in a group: it may propose, and holds no group secret."""

    def __init__(self):
        self._key = ec.generate_private_key(ec.SECP256R1())
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.package = vector(point) + b"\0\1" + vector(b"\0")

    def propose(self, channel_id, epoch, bodies):
        head = PUBLIC_MESSAGE + vector(channel_id.to_bytes(8)) + epoch.to_bytes(8)
        return b"\0" + vector(b"".join(self._signed(head + EXTERNAL_PROPOSAL + b) for b in bodies))

    def _signed(self, content):
        labelled = vector(b"MLS 1.0 FramedContentTBS") + vector(content)
        return content + vector(self._key.sign(labelled, ec.ECDSA(hashes.SHA256())))


def split_commit(payload):
    """The epoch, commit and welcome in op 28. No length separates them, so walk the commit."""
    stream = BytesIO(payload)

    def skip_vectors(count):
        for _ in range(count):
            first = stream.read(1)[0]
            rest = stream.read((1 << (first >> 6)) - 1)
            stream.read(int.from_bytes(bytes([first & 0x3F]) + rest))

    stream.read(len(PUBLIC_MESSAGE))
    skip_vectors(1)  # group
    epoch = int.from_bytes(stream.read(8))
    stream.read(5)  # sender
    skip_vectors(1)  # authenticated data
    stream.read(1)  # content type
    skip_vectors(1)  # proposals
    if stream.read(1) == b"\1":  # an update path
        skip_vectors(2)  # keys
        stream.read(2)  # credential type
        skip_vectors(6)  # identity, capabilities
        stream.read(1)  # leaf source
        skip_vectors(4)  # parent hash, extensions, signature, nodes
    skip_vectors(3)  # signature, confirmation tag, membership tag
    return epoch, payload[: stream.tell()], stream.read()
