"""Rhyme schemes. Lines that share a letter rhyme; a small letter marks a line that comes back to
the first such line's own last word, as in a blues verse (AaA) or a refrain (ABaB).
"""

import string
from collections.abc import Sequence

from jamline.models import prosody

# The schemes that songs are written in, by the names that the model knows them by.
FORMS = {
    "ABCB": "plain",
    "ABAB": "cross",
    "AABB": "double",
    "ABaB": "return",
    "AaBB": "chant",
    "AaA": "blues",
    "AA": "pair",
}
FREE = "free"


def last_word(text: str) -> str:
    return "".join(prosody.words(text)[-1:])


def _vowel(text: str) -> str | None:
    key = prosody.rhyme_key(text)
    return key and key.split()[0]


def scheme_of(texts: Sequence[str]) -> str:
    """The form that some lines are sung in, or else their own pattern. Near rhymes count."""
    if len(texts) > len(string.ascii_uppercase):
        return ""
    fitting = [
        scheme
        for near in (False, True)
        for scheme in sorted(FORMS, key=lambda scheme: -len(links(scheme)))
        if holds(texts, scheme, near=near)
    ]
    if fitting:
        return fitting[0]
    letters: list[str] = []
    for text in texts:
        same = (letters[at] for at in range(len(letters)) if prosody.rhymes(texts[at], text))
        letters.append(next(same, string.ascii_uppercase[len(set(letters))]))
    return "".join(letters)


def links(scheme: str) -> list[tuple[int, int]]:
    """Each line that answers an earlier one, as (the earlier, the answer)."""
    firsts = (scheme.index(letter.upper()) for letter in scheme)
    return [(first, place) for place, first in enumerate(firsts) if first != place]


def answers(first: str, second: str, letter: str, *, near: bool = False) -> bool:
    """Whether `second`, which has this letter, answers `first` as it should."""
    if letter.islower():
        return last_word(first) == last_word(second)
    if near and last_word(first) != last_word(second):
        return _vowel(first) is not None and _vowel(first) == _vowel(second)
    return prosody.rhymes(first, second)


def holds(texts: Sequence[str], scheme: str, *, near: bool = False) -> bool:
    """Whether a section rhymes as its scheme says. One that promises no rhyme does not hold."""
    return (
        len(texts) == len(scheme)
        and bool(links(scheme))
        and all(answers(texts[a], texts[b], scheme[b], near=near) for a, b in links(scheme))
    )


def schemes_for(length: int) -> list[str]:
    """The forms of this many lines that repeat none; for other lengths, couplets."""
    couplets = "".join(string.ascii_uppercase[place // 2 % 26] for place in range(length))
    return [scheme for scheme in FORMS if len(scheme) == length and scheme.isupper()] or [couplets]


def metre_partner(scheme: str, place: int) -> int:
    """The first line that is sung to the same tune as this one."""
    return place % 2 if len(scheme) > 1 and scheme[1] == "B" else 0
