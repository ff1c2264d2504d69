"""People's text on its way into the store, and how it is searched."""

import unicodedata

import sqlalchemy as sa

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.errors import UserError

LONGEST_TEXT = 200
_LONGEST_INDEXED = 600  # at four bytes each, still inside a PostgreSQL index entry
_DIRECTION_OVERRIDES = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that would command a terminal."""
    kept = (
        char
        for char in " ".join(text.split())
        if unicodedata.category(char) not in ("Cc", "Cs") and char not in _DIRECTION_OVERRIDES
    )
    return " ".join("".join(kept).split())


def typed(text: str, what: str, *, longest: int = LONGEST_TEXT, swearing: bool = True) -> str:
    """A line, name or note that a person typed, cleaned or refused."""
    if len(text.strip()) > longest:
        raise UserError(f"Keep the {what} to {longest} characters or fewer.")
    text = one_line(text)
    if not is_allowed(text, swearing=True):
        raise UserError(f"I do not keep a {what} like that: reword it.")
    if not swearing and not is_allowed(text):
        raise UserError(f"Swearing is off here: reword the {what}, or have a manager allow it.")
    return text


def _words(text: str) -> list[str]:
    return [word.replace("'", "") for word in prosody.words(text)]


def searchable(text: str) -> str:
    """Case, accents and punctuation dropped, with a space before each word."""
    return "".join(f" {word}" for word in _words(text))[:_LONGEST_INDEXED]


def holds(column: sa.ColumnElement[str], query: str) -> sa.ColumnElement[bool]:
    """Each word of the query, or its stem, begins a word of a `searchable` column."""
    terms = (
        sa.or_(*(column.like(f"% {start}%") for start in _beginnings(word)))
        for word in dict.fromkeys(_words(query[:LONGEST_TEXT]))
    )
    return sa.and_(sa.true(), *terms)


def _beginnings(word: str) -> list[str]:
    stem = prosody.stem(word)
    return [stem] if word.startswith(stem) else [word, stem]
