"""Fetches lyrics by genre from Genius, for the user's own training. They are never shipped."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, SecretStr

from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.options import EnvSettings

if TYPE_CHECKING:
    from lyricsgenius import Genius  # type: ignore[import-untyped]

_SITE = "https://genius.com/"
_TAGS = {Genre.RNB: "r-b"}  # the rest are their own names
_MOST_MISSES = 10  # in a row; a refusal looks like a page with no lyrics
_CLUTTER = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # The contributors, languages and title, with the start of any description.
        r"\A(?:\d+ Contributors?.*?Lyrics|.*? Lyrics(?=\[|$))(?:[^\[]*?Read More)?",
        r"\d*(?:\.\d+K)?Embed\s*\Z",
        r"See [^\n]{1,80}? LiveGet tickets as low as \$\d+",
        r"You might also like",
    )
]


class GeniusOptions(EnvSettings):
    token: SecretStr | None = Field(default=None, validation_alias="GENIUS_ACCESS_TOKEN")


def connect() -> "Genius":
    try:
        from lyricsgenius import Genius
    except ImportError:
        raise UserError("This needs the genius extra: pip install '.[genius]'.") from None
    if (token := GeniusOptions().token) is None:
        raise UserError("Set GENIUS_ACCESS_TOKEN to a token of yours, from genius.com/api-clients.")
    return Genius(token.get_secret_value().strip(), timeout=15, retries=3)


def clean(lyrics: str) -> str:
    """Only the words that are sung, with one blank line between sections."""
    for clutter in _CLUTTER:
        lyrics = clutter.sub("", lyrics)
    lyrics = re.sub(r"^\s*\[[^\[\]]*\]", "\n", lyrics, flags=re.MULTILINE)
    rows = (" ".join(re.sub(r"\[[^\[\]]*\]", "", row).split()) for row in lyrics.splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(rows)).strip()


def fetch(client: "Genius", genre: Genre, count: int, out: Path) -> int:
    """Fills the genre's folder up to `count` songs, and returns how many it holds."""
    from requests import RequestException

    folder = out / genre
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held, misses = len(list(folder.glob("*.txt"))), 0
        listed = _listed(client, genre)
        while held < count and (hit := next(listed, None)):
            title, url = hit
            path = folder / (re.sub(r"[^\w-]", "-", url.removeprefix(_SITE))[:120] + ".txt")
            if path.exists():
                continue
            if lyrics := clean(client.lyrics(song_url=url) or ""):
                path.write_text(f"Title: {' '.join(title.split())}\n\n{lyrics}\n", "utf-8")
                held, misses = held + 1, 0
            elif (misses := misses + 1) == _MOST_MISSES:
                raise UserError("Genius has stopped sending lyrics: run this again later to go on.")
    except RequestException:
        raise UserError(
            "I cannot reach Genius: check the connection, then run this again."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from None
    if not held:
        raise UserError(f"Genius listed no {genre.label} songs: it may be refusing this address.")
    return held


def _listed(client: "Genius", genre: Genre) -> Iterator[tuple[str, str]]:
    """Titles and addresses, until the list ends or begins to repeat itself."""
    seen: set[str] = set()
    for page in itertools.count(1):
        found: Any = client.tag(_TAGS.get(genre, genre.value), page) or {}
        hits = [hit for hit in found.get("hits", ()) if hit["url"] not in seen]
        seen.update(hit["url"] for hit in hits)
        yield from ((hit["title"], hit["url"]) for hit in hits if hit["url"].startswith(_SITE))
        if not hits or not found["next_page"]:
            return
