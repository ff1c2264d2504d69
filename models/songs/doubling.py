"""Words that are sung twice running, as in "Hold on, hold on to the rail"."""

from jamline.models import prosody

_LONGEST = 3  # words


def doublings(text: str) -> int:
    """How often one, two or three words are at once said again: "oh I oh I oh I" has two."""
    words, count, at = prosody.words(text), 0, 0
    while at < len(words):
        sizes = range(1, _LONGEST + 1)
        size = next((n for n in sizes if words[at : at + n] == words[at + n : at + 2 * n]), 0)
        count += bool(size)
        at += size or 1
    return count
