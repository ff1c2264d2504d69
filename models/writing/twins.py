"""Spots lines that are the same, or nearly."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from jamline.models import prosody
from jamline.models.hub import WEIGHTS
from jamline.models.shelf import Shelf

KNOWN_LINES = WEIGHTS / "known-lines.safetensors"

_SHARED_RUN = 6
_SHORTEST_WITH_A_SPARE_WORD = 5


def _words(text: str) -> list[str]:
    return prosody.words(text.replace("'", ""))


def _mark(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(words).encode())


@lru_cache(maxsize=8192)
def fingerprints(text: str) -> frozenset[int]:
    """Twins share one: they are a word apart, run alike for six, or have the same subjects."""
    words = _words(text)
    forms = [words]
    if len(words) >= _SHORTEST_WITH_A_SPARE_WORD:
        forms += [words[:gap] + words[gap + 1 :] for gap in range(len(words))]
    forms += [words[at : at + _SHARED_RUN] for at in range(len(words) - _SHARED_RUN + 1)]
    if len(subjects := prosody.subjects(text)) >= 3:
        forms.append(["", *sorted(subjects)])
    return frozenset(map(_mark, forms))


def are_twins(first: str, second: str) -> bool:
    return not fingerprints(first).isdisjoint(fingerprints(second))


class KnownLines:
    """The fingerprints of every line that the lyricist learned from, good or bad."""

    def __init__(self, path: Path) -> None:
        self._sorted = load_file(path)["fingerprints"]

    def has_twin(self, text: str) -> bool:
        return self._holds_any(fingerprints(text))

    def is_retracing(self, beginning: str) -> bool:
        """Whether a line that begins so will have a twin, however it goes on."""
        words = _words(beginning)
        return len(words) >= _SHARED_RUN and self._holds_any([_mark(words[-_SHARED_RUN:])])

    def _holds_any(self, marks: Iterable[int]) -> bool:
        own = np.fromiter(marks, np.uint32)
        return bool((self._sorted.take(self._sorted.searchsorted(own), mode="clip") == own).any())

    @staticmethod
    def save(texts: Iterable[str], path: Path) -> None:
        every = np.fromiter((mark for text in texts for mark in fingerprints(text)), np.uint32)
        save_file({"fingerprints": np.unique(every)}, path)


def known_lines(shelf: Shelf) -> KnownLines:
    return KnownLines(KNOWN_LINES)
