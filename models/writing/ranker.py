"""Picks what to show from the best lines: those that suit the mood, the genre and the session."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jamline.models import prosody
from jamline.models.lines import Candidate
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.models.writing.embedder import Embedder, Vectors
from jamline.models.writing.fit import Fit
from jamline.models.writing.twins import known_lines
from jamline.models.writing.wear import Wear

_SHORTLIST = 20
_AIMED_SHORTLIST = 40
_COMPARED = 40  # recent lines whose meaning a new one must not repeat
_SAME_MEANING = 0.8
# In the judge's units, where the best and the tenth best line of a clip lie about 0.2 apart.
_MOOD_WEIGHT = 0.2
_GENRE_WEIGHT = 0.4
_CHANCE = 0.01


@dataclass(frozen=True, slots=True)
class Aim:
    """A subject to circle: a theme, or a line that the band liked."""

    text: str
    pull: float = 1.8
    enough: float = 0.5  # past this closeness, closer is no better


class Ranker:
    def __init__(self, shelf: Shelf) -> None:
        self._embed = shelf.get(Embedder)
        self._fit = shelf.get(Fit)
        self._known = shelf.get(known_lines)

    def is_fresh(self, text: str, wear: Wear) -> bool:
        return not wear.forbids(text) and not self._known.has_twin(text)

    def choose(
        self,
        candidates: Sequence[Candidate],
        mood: Mood,
        steering: Steering,
        aim: Aim | None,
        shown: Sequence[str],
        count: int,
        rng: random.Random,
    ) -> tuple[list[Candidate], list[Candidate]]:
        """Up to `count` lines to show, and the rest of the shortlist, best first."""
        welcome = prosody.subjects(steering.theme)
        wear = Wear(shown, welcome)
        fresh = [
            candidate
            for candidate in sorted(candidates, key=lambda line: wear.cost(line.text) - line.score)
            if self.is_fresh(candidate.text, wear)
        ][: _AIMED_SHORTLIST if aim else _SHORTLIST]
        vectors = self._embed([candidate.text for candidate in fresh])
        merits = self._merits(fresh, vectors, mood, steering, aim)
        merits += [_CHANCE * -np.log(rng.expovariate(1)) for _ in fresh]  # Gumbel noise
        chosen: list[Candidate] = []
        while True:
            before = self._embed(shown[-_COMPARED:])
            repeats = (vectors @ before.T).max(1, initial=0) > _SAME_MEANING
            ranking = sorted(
                (wear.cost(candidate.text) - merits[index], index)
                for index, candidate in enumerate(fresh)
                if not repeats[index] and not wear.forbids(candidate.text)
            )
            rest = [fresh[index] for _, index in ranking]
            if len(chosen) == count or not rest:
                return chosen, rest
            chosen.append(rest[0])
            shown = [*shown, rest[0].text]
            wear = Wear(shown, welcome)

    def _merits(
        self,
        candidates: Sequence[Candidate],
        vectors: Vectors,
        mood: Mood,
        steering: Steering,
        aim: Aim | None,
    ) -> Vectors:
        merits = np.array([candidate.score for candidate in candidates], np.float32)
        merits += _MOOD_WEIGHT * self._fit.of_mood(vectors, mood)
        merits += _GENRE_WEIGHT * self._fit.of_genres(vectors, steering.genres)
        if aim is not None:
            merits += aim.pull * np.minimum(vectors @ self._embed([aim.text])[0], aim.enough)
        return merits
