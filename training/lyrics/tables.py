"""Builds the small files that go with the lyricist: its lexicon, its fit and its known lines."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.genres import Genre
from jamline.models.moods import Mood
from jamline.models.writing import fit, lexicon
from jamline.models.writing.embedder import Embedder
from jamline.models.writing.twins import KNOWN_LINES, KnownLines
from jamline.training.corpus import CorpusLine


def save_lexicon(lines: Sequence[CorpusLine], embed: Embedder, folder: Path) -> None:
    uses = Counter((word, line.mood) for line in lines for word in prosody.words(line.text))
    endings = Counter(prosody.words(line.text)[-1] for line in lines)
    words = sorted(
        word
        for word in {word for word, _ in uses}
        if sum(uses[word, mood] for mood in Mood) >= 2
        and prosody.phones(word)
        and is_allowed(word)
        and (not word.endswith("'s") and (endings[word] or word not in prosody.FUNCTION_WORDS))
    )
    lexicon.Lexicon.save(
        words,
        embed(words),
        [[uses[word, mood] for mood in Mood] for word in words],
        [endings[word] for word in words],
        folder / lexicon.PATH.name,
    )


def save_fit(lines: Sequence[CorpusLine], embed: Embedder, folder: Path) -> None:
    vectors = embed([line.text for line in lines])
    labels = {
        "mood": [list(Mood).index(line.mood) for line in lines],
        "genre": [list(Genre).index(line.genre) for line in lines],
    }
    weights = {}
    for name, classes in labels.items():
        model = LogisticRegression(C=2, max_iter=200, class_weight="balanced").fit(vectors, classes)
        weights[f"{name}.weight"] = np.ascontiguousarray(model.coef_, np.float32)
        weights[f"{name}.bias"] = model.intercept_.astype(np.float32)
    save_file(weights, folder / fit.PATH.name)


def save_known_lines(texts: Iterable[str], folder: Path) -> None:
    KnownLines.save(texts, folder / KNOWN_LINES.name)
