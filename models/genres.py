"""The eight genres, and the ways people type them."""

import re
from enum import StrEnum

from jamline.models.errors import UserError


class Genre(StrEnum):
    BLUES = "blues"
    COUNTRY = "country"
    FOLK = "folk"
    METAL = "metal"
    POP = "pop"
    RAP = "rap"
    RNB = "rnb"
    ROCK = "rock"

    @property
    def label(self) -> str:
        return "R&B" if self is Genre.RNB else self.value


# Matched before the text is split, since these hold separators themselves.
_SPELLINGS = {
    r"r\W*(?:and|n|&|\+)\W*b|rhythm\W*(?:and|n|&)\W*blues|(?:neo\W*)?soul": Genre.RNB,
    r"hip\W*hop|trap": Genre.RAP,
    r"rock\W*(?:and|n|&)\W*roll|(?:hard|indie|punk|alt)\W*rock|punk|grunge": Genre.ROCK,
    r"(?:heavy|death|doom|thrash)\W*metal": Genre.METAL,
    r"country\W*(?:and|&)\W*western|americana|bluegrass": Genre.COUNTRY,
}
_FILLER = {"and", "with", "any", "none", "all"}


def parse_genres(text: str) -> tuple[Genre, ...]:
    """Reads one genre or a blend, as in "R&B" or "folk + Hip-Hop". "any" gives none."""
    text = text.casefold()
    for spelling, genre in _SPELLINGS.items():
        text = re.sub(rf"\b(?:{spelling})\b", genre.value, text)
    genres = []
    for word in re.findall(r"\w+", text):
        if word in _FILLER:
            continue
        try:
            genres.append(Genre(word))
        except ValueError:
            choices = ", ".join(genre.label for genre in Genre)
            raise UserError(
                f'"{word[:30]}" is not a genre that I know: choose one or more of {choices}.'
            ) from None
    return tuple(dict.fromkeys(genres))
