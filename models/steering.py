"""What a band asks of the lines, and how its typed wishes are read."""

import re
from enum import StrEnum
from typing import Any, Self

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.errors import UserError
from jamline.models.genres import Genre, parse_genres
from jamline.models.values import Value

MOST_LINES = 5
PACES = (10, 30, 60)
SYLLABLES = range(2, 17)
LONGEST_THEME = 200
MOST_AVOIDED = 200
_CLEAR = {"", "none", "off", "any", "auto", "clear", "0", "-"}
_BEATS = {
    **dict.fromkeys(["dum", "tum", "1", "/", "'", "s"], "1"),
    **dict.fromkeys(["da", "di", "de", "ta", "0", "x", "u", ".", "w"], "0"),
}


class Engine(StrEnum):
    DEFAULT = "default"
    LIGHT = "light"
    CHAT = "chat"
    CVAE = "cvae"
    CVAE_SPEC = "cvae-spec"
    GAN_CVAE = "gan-cvae"


class Steering(Value):
    genres: tuple[Genre, ...] = ()  # none: the default blend
    theme: str = ""
    avoid: tuple[str, ...] = ()
    syllables: int | None = None  # None: what suits the tempo
    stress: str = ""  # 1 strong, 0 weak
    rhyme: str = ""
    lines: int = 1  # shown each time; 0 only listens
    every: int = 10  # seconds between showings
    engine: Engine = Engine.DEFAULT
    swearing: bool = False

    def changed(
        self,
        *,
        genre: str | None = None,
        theme: str | None = None,
        avoid: str | None = None,
        syllables: int | None = None,
        stress: str | None = None,
        rhyme: str | None = None,
        lines: int | None = None,
        every: int | None = None,
        engine: str | None = None,
    ) -> Self:
        """Applies options as typed. None leaves a wish alone; "none", or 0 syllables, clears it."""
        changes: dict[str, Any] = {}
        if genre is not None:
            changes["genres"] = parse_genres(_typed(genre))
        if theme is not None:
            changes["theme"] = _read_theme(_typed(theme))
        if avoid is not None:
            changes["avoid"] = _read_avoid(_typed(avoid))
        if rhyme is not None:
            changes["rhyme"] = _read_rhyme(_typed(rhyme))
        changes |= self._changed_metre(syllables, stress)
        if lines is not None:
            if not 0 <= lines <= MOST_LINES:
                raise UserError(f"Ask for between 0 and {MOST_LINES} lines at a time.")
            changes["lines"] = lines
        if every is not None:
            if every not in PACES:
                raise UserError("Lines can come every 10, 30 or 60 seconds: choose one of those.")
            changes["every"] = every
        if engine is not None:
            changes["engine"] = _read_engine(engine)
        return self.model_copy(update=changes)

    def _changed_metre(self, syllables: int | None, stress: str | None) -> dict[str, Any]:
        """A pattern fixes the count too, so the newer of the two wishes replaces the older."""
        pattern = self.stress if stress is None else _read_stress(_typed(stress))
        count = self.syllables if syllables is None else syllables or None
        if pattern and count and count != len(pattern):
            if stress is not None and syllables is not None:
                raise UserError(
                    f"That stress pattern has {len(pattern)} syllables, not {count}: give just one."
                )
            pattern, count = ("", count) if stress is None else (pattern, None)
        if (wanted := len(pattern) or count) and wanted not in SYLLABLES:
            raise UserError(f"Ask for between {SYLLABLES[0]} and {SYLLABLES[-1]} syllables.")
        return {"stress": pattern, "syllables": count}

    def describe(self) -> str:
        """The wishes in force, as plain text that still needs escaping; empty if there are none."""
        beats = " ".join("DUM" if beat == "1" else "da" for beat in self.stress)
        pace = f"{self.lines} line{'s' * (self.lines != 1)} every {self.every} s"
        parts = [
            " + ".join(genre.label for genre in self.genres),
            self.theme and f"about {self.theme}",
            self.avoid and f"avoiding {', '.join(self.avoid)}",
            beats or (self.syllables and f"{self.syllables} syllables"),
            self.rhyme and f"rhyming with {self.rhyme}",
            (self.lines, self.every) != (1, 10) and pace,
            self.engine is not Engine.DEFAULT and f"{self.engine} engine",
        ]
        return " · ".join(str(part) for part in parts if part)


def _typed(text: str) -> str:
    text = " ".join(text.split())
    return "" if text.casefold() in _CLEAR else text


def _read_theme(text: str) -> str:
    if len(text) > LONGEST_THEME:
        raise UserError(f"Keep the theme to a few words, at most {LONGEST_THEME} characters.")
    if text and not prosody.words(text):
        raise UserError('Give the theme in words, such as "leaving home".')
    if not is_allowed(text, swearing=True):
        raise UserError("I do not write on that theme: choose another.")
    return text


def _read_avoid(text: str) -> tuple[str, ...]:
    avoided = tuple(dict.fromkeys(prosody.words(text)))
    if len(avoided) > MOST_AVOIDED or any(len(word) > 40 for word in avoided):
        raise UserError(f"List at most {MOST_AVOIDED} words to avoid, with commas or spaces.")
    return avoided


def _read_rhyme(text: str) -> str:
    if text and prosody.rhyme_key(text) is None:
        raise UserError(f'I do not know how "{text[:30]}" sounds: give a word that rhymes with it.')
    if not is_allowed(text, swearing=True):
        raise UserError("I do not rhyme with that word: choose another.")
    return "".join(prosody.words(text)[-1:])


def _read_stress(text: str) -> str:
    if set(text) <= set("xX -") and {"x", "X"} <= set(text):
        text = text.replace("X", "1")
    marks = re.findall(r"[dt]um|d[aie]|ta|[^\s,|-]", text.casefold())
    if not all(mark in _BEATS for mark in marks):
        raise UserError('Write the stress pattern like "da DUM da DUM", "x/x/" or "0101".')
    return "".join(_BEATS[mark] for mark in marks)


def _read_engine(text: str) -> Engine:
    try:
        return Engine("-".join(prosody.words(text)))
    except ValueError:
        raise UserError(f"Choose one of these engines: {', '.join(Engine)}.") from None
