"""Spots lines that are the same, or nearly."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from jamline.models import prosody

_SHARED_RUN = 6
_SHORTEST_WITH_A_SPARE_WORD = 5


@lru_cache(maxsize=8192)
def fingerprints(text: str) -> frozenset[int]:
    """Twins share one: they are a word apart, run alike for six, or have the same subjects."""
    words = prosody.words(text.replace("'", ""))
    forms = [words]
    if len(words) >= _SHORTEST_WITH_A_SPARE_WORD:
        forms += [words[:gap] + words[gap + 1 :] for gap in range(len(words))]
    forms += [words[at : at + _SHARED_RUN] for at in range(len(words) - _SHARED_RUN + 1)]
    if len(subjects := prosody.subjects(text)) >= 3:
        forms.append(["", *sorted(subjects)])
    return frozenset(zlib.crc32(" ".join(form).encode()) for form in forms)


def are_twins(first: str, second: str) -> bool:
    return not fingerprints(first).isdisjoint(fingerprints(second))


class KnownLines:
    """The fingerprints of everything that the lyricist was taught to imitate."""

    def __init__(self, path: Path) -> None:
        self._sorted = load_file(path)["fingerprints"]

    def has_twin(self, text: str) -> bool:
        own = np.fromiter(fingerprints(text), np.uint32)
        return bool((self._sorted.take(self._sorted.searchsorted(own), mode="clip") == own).any())

    @staticmethod
    def save(texts: Iterable[str], path: Path) -> None:
        every = np.fromiter((mark for text in texts for mark in fingerprints(text)), np.uint32)
        save_file({"fingerprints": np.unique(every)}, path)
