"""What every engine is given, and gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import Hints
from jamline.models.moods import Mood
from jamline.models.steering import Steering


@dataclass(frozen=True, slots=True)
class Order:
    """Some lines of one kind."""

    mood: Mood
    genre: Genre
    hints: Hints
    count: int


@dataclass(frozen=True, slots=True)
class Brief:
    orders: tuple[Order, ...]
    steering: Steering
    seed: int
    samples: NDArray[np.float32] | None = None  # the clip: mono, at EAR_RATE
    # What a line that begins so would lose in the ranking, so that a search can turn elsewhere.
    flaw: Callable[[str], float] = lambda beginning: 0
    fits: Callable[[str], bool] = lambda line: True  # whether it could be shown

    @property
    def count(self) -> int:
        return sum(order.count for order in self.orders)


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    quality: float | None = None  # from 0 to 1, if the engine judges its own lines


class Lyricist(Protocol):
    def write(self, brief: Brief) -> list[Draft]:
        """Starts `brief.count` lines and returns those that it finished, unfiltered."""
        ...
