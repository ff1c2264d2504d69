"""Which of the lines found belongs in the song."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.shelf import Shelf
from jamline.models.songs.schemes import last_word
from jamline.models.songs.search import Found
from jamline.models.writing.embedder import Embedder
from jamline.models.writing.twins import are_twins, known_lines
from jamline.models.writing.wishes import tidy

_SHORTLIST = 10
_LEAST_CLOSURE = -6.0  # a line less likely to end there is cut off
_STOCK = -1.55  # a line more fluent than this is only more worn
# A step on the graders' scale is worth a fifth of `_QUALITY`.
_QUALITY = 9.0
_FLUENCY = 0.5
_CLOSURE = 0.1
_EASE = 0.4  # the scarcest rhymes are forced twice as often as the commonest
_EXTRA_SYLLABLE = 0.25
_SAME_BEAT = 0.5
_ON_SUBJECT, _ENOUGH = 1.5, 0.4
_USED_WORD = 0.3
_USED_PHRASE = 0.5
_SAME_OPENING = 0.15
# These can be tacked on to any line and are easy to rhyme, so they would end one in every song.
_CRUTCH, _CRUTCHES = 0.7, frozenset({"tonight", "night", "slow", "low"})


@dataclass(frozen=True, slots=True)
class Setting:
    """What surrounds the line that is wanted."""

    syllables: int
    tune: str  # a line that is sung to the same notes, if there is one yet
    subject: str
    others: Sequence[str]  # the song's lines, less any that this one is meant to echo
    rejected: Sequence[str] = ()  # what it is to replace
    start: str = ""


class Taste:
    def __init__(self, shelf: Shelf, avoid: Sequence[str], *, swearing: bool) -> None:
        self._embed = shelf.get(Embedder)
        self._known = shelf.get(known_lines)
        self._avoided = set(map(prosody.stem, avoid))
        self._swearing = swearing

    def allows(self, text: str) -> bool:
        return is_allowed(text, swearing=self._swearing) and self._avoided.isdisjoint(
            map(prosody.stem, prosody.words(text))
        )

    def ranked(self, found: Sequence[Found], setting: Setting) -> list[Found]:
        """Those that may be sung, best first."""
        return self._with_nearness(self._shortlist(found, setting), setting.subject)

    def best(self, found: Sequence[Found], setting: Setting) -> Found | None:
        """Reads for their subject only the lines that could win by it."""
        lines = self._shortlist(found, setting)
        close = [pair for pair in lines if pair[0] > lines[0][0] - _ON_SUBJECT * _ENOUGH]
        return next(iter(self._with_nearness(close, setting.subject)), None)

    def _shortlist(self, found: Sequence[Found], setting: Setting) -> list[tuple[float, Found]]:
        merits = {
            line.text: (_merit(line, setting), line)
            for line in found
            if line.closure > _LEAST_CLOSURE and self._is_sound(line.text, setting)
        }
        return sorted(merits.values(), key=lambda pair: -pair[0])[:_SHORTLIST]

    def _with_nearness(self, lines: Sequence[tuple[float, Found]], subject: str) -> list[Found]:
        if subject and len(lines) > 1:
            vectors = self._embed([subject, *(line.text for _, line in lines)])
            nearness = (vectors[1:] @ vectors[0]).clip(0, _ENOUGH)
            lines = [
                (merit + _ON_SUBJECT * near, line)
                for (merit, line), near in zip(lines, nearness, strict=True)
            ]
        return [line for _, line in sorted(lines, key=lambda pair: -pair[0])]

    def _is_sound(self, text: str, setting: Setting) -> bool:
        written = text.removeprefix(setting.start)
        if setting.start:  # those words have been checked, and may be anything
            return (
                prosody.is_known(written)
                and self.allows(written)
                and is_allowed(text, swearing=True)
            )
        return (
            tidy(text) == text
            and prosody.is_known(text)
            and self.allows(text)
            and not self._known.has_twin(text)
            and not any(are_twins(text, other) for other in (*setting.others, *setting.rejected))
        )


def _merit(line: Found, setting: Setting) -> float:
    return (
        _FLUENCY * min(line.fluency, _STOCK)
        + _QUALITY * line.quality
        + _CLOSURE * line.closure
        + _EASE * line.ease
        - _EXTRA_SYLLABLE * abs(prosody.syllables(line.text) - setting.syllables)
        + _SAME_BEAT * same_beat(line.text, setting.tune)
        - _CRUTCH * (last_word(line.text) in _CRUTCHES)
        - _staleness(line.text, setting.others)
    )


def _beats(text: str) -> str:
    """Stresses as they are most likely sung: a short word is strong if it carries meaning."""
    return "".join(
        prosody.stress(word).replace("?", "0" if word in prosody.FUNCTION_WORDS else "1")
        for word in prosody.words(text)
    )


def same_beat(first: str, second: str) -> float:
    """The share of syllables that are stressed alike, counting back from the rhyme."""
    pairs = list(zip(reversed(_beats(first)), reversed(_beats(second)), strict=False))
    return sum(one == other for one, other in pairs) / max(1, len(pairs))


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = prosody.words(text)
    return {tuple(words[at : at + 3]) for at in range(len(words) - 2)}


def _staleness(text: str, others: Sequence[str]) -> float:
    used = Counter(subject for other in others for subject in prosody.subjects(other))
    phrases = set().union(*map(_phrases, others))
    openings = Counter(tuple(prosody.words(other)[:1]) for other in others[-4:])
    return (
        _USED_WORD * sum(used[subject] for subject in prosody.subjects(text))
        + _USED_WORD * 2 * any(last_word(text) == last_word(other) for other in others)
        + _USED_PHRASE * len(_phrases(text) & phrases)
        + _SAME_OPENING * openings[tuple(prosody.words(text)[:1])] ** 2
    )
