"""GENREator's four measures, and how well they agree between two collections of songs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jamline.models import prosody
from jamline.models.genres import Genre
from jamline.models.songs.doubling import doublings

REPORT_GENRES = (Genre.POP, Genre.RAP, Genre.COUNTRY, Genre.ROCK, Genre.RNB)

Values = Mapping[Genre, NDArray[np.float64]]  # a measure, song by song

_RESAMPLES = 4000


def _words(lines: Sequence[str]) -> list[str]:
    return prosody.words(" ".join(lines))


def line_length(lines: Sequence[str]) -> float:
    return len(_words(lines)) / len(lines)


def word_repetition(lines: Sequence[str]) -> float:
    """Immediate repeats of one, two or three words, over the number of words."""
    return doublings(" ".join(lines)) / len(_words(lines))


def word_variation(lines: Sequence[str]) -> float:
    return len(set(_words(lines))) / len(_words(lines))


def point_of_view(lines: Sequence[str]) -> float:
    """Lines that start with "I", less those that start with "You". "I'm" and "You'll" count."""
    firsts = [word.partition("'")[0] for line in lines for word in prosody.words(line)[:1]]
    return (firsts.count("i") - firsts.count("you")) / len(lines)


# Each with the correlation that the report gives.
MEASURES: dict[str, tuple[Callable[[Sequence[str]], float], float]] = {
    "line length": (line_length, 0.858),
    "word repetition": (word_repetition, 0.728),
    "word variation": (word_variation, 0.680),
    "point of view": (point_of_view, 0.817),
}


@dataclass(frozen=True, slots=True)
class Agreement:
    r: float  # Pearson's, across the genres' means
    interval: tuple[float, float]  # 95%, from resampling the written songs
    ceiling: tuple[float, float]  # 95% of as many corpus songs' r against the whole corpus


def agreement(written: Values, corpus: Values, genres: Sequence[Genre]) -> Agreement:
    rng = np.random.default_rng(0)
    truth = np.array([corpus[genre].mean() for genre in genres])

    def spread(values: Values) -> tuple[float, float]:
        draws = [rng.choice(values[g], (_RESAMPLES, len(written[g]))).mean(1) for g in genres]
        low, high = np.percentile(_pearson(np.stack(draws, -1), truth), [2.5, 97.5])
        return float(low), float(high)

    means = np.array([written[genre].mean() for genre in genres])
    return Agreement(float(_pearson(means, truth)), spread(written), spread(corpus))


def _pearson(rows: NDArray[np.float64], truth: NDArray[np.float64]) -> NDArray[np.float64]:
    """0 where the genres do not differ at all."""
    rows, truth = rows - rows.mean(-1, keepdims=True), truth - truth.mean()
    sizes = np.linalg.norm(rows, axis=-1) * np.linalg.norm(truth)
    return np.asarray(rows @ truth / np.maximum(sizes, 1e-30))
