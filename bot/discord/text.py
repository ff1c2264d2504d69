"""Turns anyone's words into message text that stays words."""

import re
from collections.abc import Callable

from jamline.pipeline.exports import file_stem
from jamline.pipeline.store.text import one_line

MESSAGE_LENGTH = 2000
LABEL_LENGTH = 100  # of an autocomplete choice or a menu's option

_MARKUP = re.compile(
    r"[\\*_~|`\[\]<>#@]"
    r"|^[-+]|(?<=\d)\.(?= )"  # lists
    r"|:(?=[^\s\d])|:(?=\w+:)"  # links and :emoji:
    r"|\.(?=\w+/)"  # invitations, which need no https://
)


def width(text: str) -> int:
    """Length in UTF-16 units, so that emoji cannot carry a text past one of Discord's limits."""
    return len(text.encode("utf-16-le")) // 2


def shorten(text: str, longest: int = LABEL_LENGTH) -> str:
    if width(text) <= longest:
        return text
    return text.encode("utf-16-le")[: 2 * (longest - 1)].decode("utf-16-le", "ignore") + "…"


def plain(text: str, longest: int = MESSAGE_LENGTH) -> str:
    """One line with no markup, mention or link, at most `longest` long once it is escaped."""
    escaped = _MARKUP.sub(r"\\\g<0>", one_line(text))
    if width(escaped) <= longest:
        return escaped
    return shorten(escaped, longest)[:-1].rstrip("\\") + "…"


def fitted(write: Callable[[int], str]) -> str:
    """A message whose quoted texts are each given as much room as still lets it fit."""
    drafts = map(write, (400, 160, 100, 60, 20))
    return next(draft for draft in drafts if width(draft) <= MESSAGE_LENGTH)


def file_name(title: str, extension: str) -> str:
    return f"{file_stem(title)}.{extension}"


def small(*parts: object) -> str:
    """A row of small print, leaving out the parts that are empty."""
    return f"-# {dotted(*parts)}"


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
