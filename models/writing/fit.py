"""How plainly a line carries a mood and a genre, read from its embedding."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.special import softmax

from jamline.models.genres import Genre
from jamline.models.hub import WEIGHTS
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf

Vectors = NDArray[np.float32]

PATH = WEIGHTS / "fit.safetensors"


class Fit:
    def __init__(self, shelf: Shelf) -> None:
        self._weights = load_file(PATH)

    def _chances(self, name: str, vectors: Vectors) -> Vectors:
        logits = vectors @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        chances: Vectors = softmax(logits, axis=1)
        return chances

    def of_mood(self, vectors: Vectors, mood: Mood) -> Vectors:
        """From 0 to 1: the chance that a line reads as this mood or one close to it."""
        nearness = [math.exp(-(math.dist(mood.place, other.place) ** 2) / 0.6) for other in Mood]
        return self._chances("mood", vectors) @ np.array(nearness, np.float32)

    def of_genres(self, vectors: Vectors, genres: Sequence[Genre]) -> Vectors:
        wanted = np.array([genre in genres for genre in Genre], np.float32)
        return self._chances("genre", vectors) @ wanted
