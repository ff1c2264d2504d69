"""How each line of a section has to end."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from jamline.models import prosody
from jamline.models.moods import Mood
from jamline.models.songs.schemes import last_word, links
from jamline.models.writing.lexicon import Lexicon

_PLENTY = 400  # of the lexicon's weights, summed over a word's rhymes
_FEWEST_RHYMES = 4  # for a word that a later line must answer
# Other small words leave a line hanging.
_SMALL_ENDINGS = frozenset(
    """me you go do be too two there here away down again out in on through now so way mine own
    back around more still say said came one done yet know""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Ending:
    rhymes: Sequence[str] = ()  # the line ends on one of these, of which the first are most sung
    echo: str = ""  # or comes back to this word
    needs_answer: bool = False  # or a later line will rhyme with it

    @property
    def words(self) -> Sequence[str]:
        """Those that it may end on; if none, any."""
        return [self.echo] if self.echo else self.rhymes


class Rhymebook:
    def __init__(self, lexicon: Lexicon, mood: Mood, allows: Callable[[str], bool] = bool) -> None:
        self._lexicon, self._mood, self._allows = lexicon, mood, allows
        self._found: dict[str, dict[str, float]] = {}

    def ending(self, scheme: str, texts: Sequence[str], place: int) -> Ending:
        """Given the section's other lines. Those that are not written yet are empty or left off."""
        written = {at: text for at, text in enumerate(texts) if text and at != place}
        partners = {
            (a if b == place else b): scheme[b] for a, b in links(scheme) if place in (a, b)
        }
        known = sorted(partners.keys() & written.keys())
        if not known:
            return Ending(needs_answer=bool(partners))
        if echoed := [at for at in known if partners[at].islower()]:
            return Ending(echo=last_word(written[echoed[0]]))
        taken = set(map(last_word, written.values()))
        return Ending([word for word in self._rhymes(written[known[0]]) if word not in taken])

    def is_answerable(self, text: str) -> bool:
        return len(self._rhymes(text)) >= _FEWEST_RHYMES

    def ease(self, text: str) -> float:
        """In nats, up to 0: the more its rhymes are sung, the likelier one is to suit a line."""
        return math.log(min(sum(self._rhymes(text).values()) / _PLENTY, 1))

    def _rhymes(self, text: str) -> dict[str, float]:
        word = last_word(text)
        if word not in self._found:
            weights = self._lexicon.rhymes(word, self._mood)
            self._found[word] = {
                rhyme: weights[rhyme]
                for rhyme in sorted(weights, key=lambda rhyme: -weights[rhyme])
                if _ends_well(rhyme) and self._allows(rhyme)
            }
        return self._found[word]


def _ends_well(word: str) -> bool:
    if word in prosody.FUNCTION_WORDS:
        return word in _SMALL_ENDINGS
    return prosody.stress(word) != "1?"  # "accent" rhymes with "went" only if it is mis-sung
