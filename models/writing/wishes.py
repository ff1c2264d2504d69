"""The checks that a line must pass to be shown: what the band asked for is enforced here."""

import re
from itertools import pairwise

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.steering import Steering

_LYRIC = re.compile(r"[^\W_](?:[^\W_]|[ ,.'?!:;-])*|'\w(?:[^\W_]|[ ,.'?!:;-])*")
_FIGURES = re.compile(r"\d+")
_LONGEST = 120
_OWNERS = frozenset({"my", "our", "your", "his", "her", "their"})


def tidy(text: str) -> str | None:
    """A line in the corpus's style, or None if this is no lyric line."""
    text = " ".join(text.replace("’", "'").split()).strip('"“” ').rstrip(".,;: ")
    if len(text) > _LONGEST or not _LYRIC.fullmatch(text) or not prosody.words(text):
        return None
    return text[0].upper() + text[1:]


def meets(text: str, steering: Steering, bpm: float | None) -> bool:
    if not is_allowed(text, swearing=steering.swearing):
        return False
    if _uses_unwanted(text, steering):
        return False
    if steering.rhyme and not prosody.rhymes(text, steering.rhyme):
        return False
    if steering.stress:
        return prosody.is_known(text) and prosody.scans(text, steering.stress)
    if steering.syllables:
        return prosody.is_known(text) and prosody.syllables(text) == steering.syllables
    return prosody.syllables(text) in prosody.singable_lengths(bpm)


def may_yet_meet(beginning: str, steering: Steering, bpm: float | None) -> bool:
    """Whether an unfinished line can still pass. Its last word may be unfinished too."""
    whole = beginning.rpartition(" ")[0]
    count = prosody.syllables(whole)
    most = len(steering.stress) or steering.syllables or prosody.singable_lengths(bpm)[-1]
    if count >= most or _uses_unwanted(whole, steering):
        return False
    return not steering.stress or prosody.scans(whole, steering.stress[:count])


def _uses_unwanted(text: str, steering: Steering) -> bool:
    # A figure has no one way to be sung, and the model's figures seldom add up.
    if set(_FIGURES.findall(text)) - set(_FIGURES.findall(steering.theme)):
        return True
    asked = _owned(steering.theme)
    if {thing for _, thing in asked} & {thing for _, thing in _owned(text) - asked}:
        return True  # a line about "your father" is not on the theme "my father"
    used = map(prosody.stem, prosody.words(text))
    return not {*map(prosody.stem, steering.avoid)}.isdisjoint(used)


def _owned(text: str) -> set[tuple[str, str]]:
    pairs = pairwise(prosody.words(text))
    return {(owner, prosody.stem(thing)) for owner, thing in pairs if owner in _OWNERS}
