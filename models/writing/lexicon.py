"""The corpus's words: which lie near a meaning, which suit a mood, and which rhyme."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from jamline.models import prosody
from jamline.models.hub import WEIGHTS
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf

Vectors = NDArray[np.float32]

PATH = WEIGHTS / "lexicon.safetensors"


class Lexicon:
    """These words only prompt the lyricist, which writes every line itself."""

    def __init__(self, shelf: Shelf) -> None:
        with safe_open(PATH, "np") as file:
            self.words: list[str] = json.loads(file.metadata()["words"])
            vectors = file.get_tensor("vectors").astype(np.float32)
            self._uses = file.get_tensor("uses")  # [word, mood]
            self._endings = file.get_tensor("endings")
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._is_subject = np.array([word not in prosody.FUNCTION_WORDS for word in self.words])

    def near(self, meaning: Vectors, mood: Mood, count: int) -> list[str]:
        """The words closest to a meaning, leaning to those that are sung in this mood."""
        closeness = self._vectors @ meaning + 0.03 * np.log1p(self._uses_in(mood))
        return [self.words[index] for index in np.argsort(-closeness * self._is_subject)[:count]]

    def rhymes(self, word: str, mood: Mood, meaning: Vectors | None = None) -> dict[str, float]:
        """The rhymes for a word, each with a weight for how well it would end a line."""
        uses = self._uses_in(mood)
        return {
            self.words[index]: float(
                (self._endings[index] + 0.1) ** 0.5
                * (uses[index] + 0.5) ** 0.5
                * (1 if meaning is None else np.exp(6 * self._vectors[index] @ meaning))
            )
            for index in self._by_rhyme.get(prosody.rhyme_key(word) or "", [])
            if prosody.rhymes(self.words[index], word)
        }

    def _uses_in(self, mood: Mood) -> Vectors:
        uses: Vectors = self._uses[:, list(Mood).index(mood)].astype(np.float32)
        return uses

    @cached_property
    def _by_rhyme(self) -> dict[str | None, list[int]]:
        groups = defaultdict(list)
        for index, word in enumerate(self.words):
            groups[prosody.rhyme_key(word)].append(index)
        return groups

    @staticmethod
    def save(
        words: Sequence[str],
        vectors: Vectors,
        uses: Sequence[Sequence[int]],
        endings: Sequence[int],
        path: Path,
    ) -> None:
        tensors = {
            "vectors": (vectors * 127 / abs(vectors).max(1, keepdims=True)).round().astype(np.int8),
            "uses": np.array(uses, np.uint16),
            "endings": np.array(endings, np.uint16),
        }
        save_file(tensors, path, {"words": json.dumps(words)})
