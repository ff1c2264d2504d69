"""Keeps a session fresh: no twins, and no word or opening that wears out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from jamline.models import prosody
from jamline.models.writing.habits import habits, traits
from jamline.models.writing.twins import fingerprints

_OPENING_REST = 30  # lines before an opening may return, which holds it under 4%
_RECENT = 120
_HALF_LIFE = 30  # lines
_COST = 0.05  # of a subject that was just sung, in the judge's units
_PET_COST = 0.03  # for each nat by which the lyricist overuses a word or opening
_CRUTCHES = {"like": 0.3, "and": 0.12, "still": 0.4, "even": 0.4}


class Wear:
    def __init__(self, shown: Sequence[str], welcome: frozenset[str] = frozenset()) -> None:
        """`welcome` holds subjects that the band asked for, which wear out more slowly."""
        self._shown, self._welcome = shown, welcome
        self._openings = {_opening(text) for text in shown[-_OPENING_REST:]}
        self._recent: defaultdict[str, float] = defaultdict(float)
        for age, text in enumerate(reversed(shown[-_RECENT:])):
            for part, weight in _parts(text).items():
                fading = 0.5 ** (age / _HALF_LIFE)
                self._recent[part] += weight * fading * (0.3 if part in welcome else 1)

    @cached_property
    def _twins(self) -> frozenset[int]:
        return frozenset().union(*map(fingerprints, self._shown))

    def reopens(self, text: str) -> bool:
        return _opening(text) in self._openings

    def forbids(self, text: str) -> bool:
        return self.reopens(text) or not self._twins.isdisjoint(fingerprints(text))

    def cost(self, text: str) -> float:
        overuse = sum(habits().get(trait, 0) for trait in traits(text) - self._welcome)
        return _COST * sum(self._recent[part] for part in _parts(text)) + _PET_COST * overuse

    def of_word(self, word: str) -> float:
        """About 1 for each time that it was just sung."""
        return self._recent[prosody.stem(word)]


def _opening(text: str) -> tuple[str, ...]:
    return tuple(prosody.words(text)[:2])


def _parts(text: str) -> dict[str, float]:
    """What a listener notices when it comes back, and how much."""
    words = prosody.words(text)
    parts = dict.fromkeys(prosody.subjects(text), 1.0)
    parts |= {f"opens {word}": 0.12 for word in words[:1]}
    return parts | {f"has {word}": weight for word, weight in _CRUTCHES.items() if word in words}
