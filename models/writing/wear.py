"""Keeps a session fresh: no twins, and no word or opening that wears out."""

from collections import Counter
from collections.abc import Sequence

from jamline.models import prosody
from jamline.models.writing.twins import fingerprints

_OPENING_REST = 30  # lines before an opening may return, which holds it under 4%
_RECENT = 90
_HALF_LIFE = 25  # lines


class Wear:
    def __init__(self, shown: Sequence[str], welcome: frozenset[str] = frozenset()) -> None:
        """`welcome` holds subjects that the band asked for, which wear out more slowly."""
        self._twins = frozenset().union(*map(fingerprints, shown))
        self._openings = {_opening(text) for text in shown[-_OPENING_REST:]}
        self._welcome = welcome
        self._recent: Counter[str] = Counter()
        for age, text in enumerate(reversed(shown[-_RECENT:])):
            for part, weight in _parts(text).items():
                self._recent[part] += weight * 0.5 ** (age / _HALF_LIFE)  # type: ignore[assignment]

    def forbids(self, text: str) -> bool:
        return _opening(text) in self._openings or not self._twins.isdisjoint(fingerprints(text))

    def of(self, text: str) -> float:
        """About 1 for each of its subjects that was just sung."""
        return sum(
            self._recent[part] * (0.3 if part in self._welcome else 1) for part in _parts(text)
        )

    def of_word(self, word: str) -> float:
        return self._recent[prosody.stem(word)]


def _opening(text: str) -> tuple[str, ...]:
    return tuple(prosody.words(text)[:2])


def _parts(text: str) -> dict[str, float]:
    """What a listener notices when it comes back, and how much."""
    words = prosody.words(text)
    habits = {f"opens {word}": 0.15 for word in words[:1]}
    habits |= {f"has {word}": 0.25 for word in ("like", "and", "still") if word in words}
    return dict.fromkeys(prosody.subjects(text), 1.0) | habits
