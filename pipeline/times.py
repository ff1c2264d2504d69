"""Moments in a session, as people read and type them."""

import re

from jamline.models.errors import UserError

_TIME = re.compile(r"(?:(?:([0-9]{1,2}):)?([0-9]{1,3}):)?([0-9]{1,5}(?:[.,][0-9]+)?)s?")


def clock(seconds: float) -> str:
    """As in 3:20, or 1:03:20 after an hour."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def parse_clock(text: str) -> float:
    if not (match := _TIME.fullmatch(text.strip())):
        raise UserError("Give the time like 3:20 or 1:03:20, or in seconds.")
    hours, minutes, seconds = match.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))
