"""Decides what to ask the lyricist for."""

import random
import re
from collections import Counter
from collections.abc import Mapping

from jamline.models import prosody
from jamline.models.engines import Order
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import Hints
from jamline.models.moods import Mood
from jamline.models.steering import Steering

# With no genre named, the three whose voices sit in almost any band's mouth.
DEFAULT_GENRES = (Genre.ROCK, Genre.POP, Genre.FOLK)

# Each prompt must be read before its lines start, so a few are shared among all.
_MOST_PROMPTS = 8


def plan(
    mood: Mood,
    steering: Steering,
    count: int,
    rng: random.Random,
    words: Mapping[str, float],
    endings: Mapping[str, float],
) -> tuple[Order, ...]:
    """Shares `count` lines among the genres, and among `words` and `endings` by their weights."""
    genres = rng.sample(chosen := steering.genres or DEFAULT_GENRES, len(chosen))
    prompts = _MOST_PROMPTS if words or endings else len(genres)
    syllables = len(steering.stress) or steering.syllables
    kinds = [
        (genres[index % len(genres)], Hints(_pick(words, rng), _pick(endings, rng), syllables))
        for index in range(prompts)
    ]
    shares = Counter(kinds[index % prompts] for index in range(count))
    return tuple(Order(mood, genre, hints, share) for (genre, hints), share in shares.items())


def phrases_of(theme: str) -> list[str]:
    """A short phrase is asked for whole: neither word of "outer space" means it alone."""
    phrases = []
    for part in re.split(r"[,;/&]|\band\b", theme.casefold()):
        words = [word for word in prosody.words(part) if word not in ("a", "an", "the")]
        phrases += [" ".join(words)] if len(words) == 2 else prosody.content_words(part)
    return phrases


def _pick(weights: Mapping[str, float], rng: random.Random) -> str | None:
    return rng.choices(list(weights), list(weights.values()))[0] if weights else None
