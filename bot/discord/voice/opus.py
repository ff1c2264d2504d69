"""Opus decoding with the libopus inside PyAV's wheel.

PyAV's own decoder cannot conceal a lost packet, and discord.py's gives stereo by way of a
Python list, at several times the cost. So call the library directly.
"""

import ctypes
import functools
from importlib import metadata

import numpy as np

from jamline.models.errors import UserError
from jamline.pipeline.audio import RATE
from jamline.pipeline.mixer import MS, Samples

LONGEST_PACKET = 120 * MS
SHORTEST_PACKET = 5 * MS // 2


@functools.cache
def libopus() -> ctypes.CDLL:
    bundled = [file for file in metadata.files("av") or [] if file.name.startswith("libopus")]
    if not bundled:
        raise UserError(
            "This copy of PyAV has no libopus; the host should run "
            "`pip install --force-reinstall --only-binary av av`."
        )
    # PyDLL keeps the GIL: a call is over sooner than another thread would hand it back.
    library = ctypes.PyDLL(str(bundled[0].locate()))
    pointer, integer = ctypes.c_void_p, ctypes.c_int
    library.opus_decoder_init.argtypes = [pointer, integer, integer]
    library.opus_decode.argtypes = [pointer, ctypes.c_char_p, integer, pointer, integer, integer]
    return library


class OpusDecoder:
    """Decodes one stream to mono, whether it was sent in mono or stereo."""

    def __init__(self) -> None:
        library = libopus()
        self._decode = library.opus_decode
        self._state = ctypes.create_string_buffer(library.opus_decoder_get_size(1))
        library.opus_decoder_init(self._state, RATE, 1)
        self._output = np.zeros(LONGEST_PACKET, np.int16)
        self._address = self._output.ctypes.data

    def decode(self, payload: bytes) -> Samples:
        if not payload:  # libopus would take it for a loss of the longest length
            return self._output[:0]
        length = self._decode(self._state, payload, len(payload), self._address, LONGEST_PACKET, 0)
        return self._output[: max(length, 0)].copy()

    def conceal(self, length: int) -> Samples:
        whole = min(length + -length % SHORTEST_PACKET, LONGEST_PACKET)
        self._decode(self._state, None, 0, self._address, whole, 0)
        return self._output[:length].copy()
