"""Titles, cut from a song's own lines."""

import re

from jamline.models import prosody

_MOST_WORDS, _LONGEST = 5, 80
_JOINING = frozenset({"and", "but", "so", "or", "oh", "well", "cause", "then", "of", "that"})


def title_case(text: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in text.split())


def title_from(line: str) -> str:
    """The line's fullest phrase, shortened from the front."""
    phrases = [phrase.split() for phrase in re.split(r"[,.;:!?]", line)]
    words = max(phrases, key=lambda phrase: len(prosody.content_words(" ".join(phrase))))
    words = words[-_MOST_WORDS:]
    while len(words) > 1 and words[0].casefold() in _JOINING:
        del words[0]
    return title_case(" ".join(words))[:_LONGEST] or "Untitled"
