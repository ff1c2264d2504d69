"""The lyricist's pet words and openings, which would otherwise reach every band in every jam."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jamline.models import prosody
from jamline.models.hub import WEIGHTS

PATH = WEIGHTS / "habits.json"

_TOLERATED = 1.5  # times the corpus's rate
_RARE = 0.001  # a share of lines below which no word is noticed


def traits(text: str) -> set[str]:
    return {*prosody.subjects(text), "opens " + " ".join(prosody.words(text)[:2])}


@cache
def habits() -> dict[str, float]:
    """For each trait, by how many nats the lyricist overuses it."""
    saved: dict[str, float] = json.loads(PATH.read_text("utf-8"))
    return saved


def save_habits(written: Sequence[str], corpus: Sequence[str], path: Path) -> None:
    own, usual = (
        Counter(trait for text in texts for trait in traits(text)) for texts in (written, corpus)
    )
    excess = {
        trait: math.log(count / len(written) / (_TOLERATED * usual[trait] / len(corpus) + _RARE))
        for trait, count in own.most_common()
    }
    kept = {trait: round(nats, 2) for trait, nats in excess.items() if nats > 0.1}
    path.write_text(json.dumps(kept, indent=0, sort_keys=True) + "\n", "utf-8")
