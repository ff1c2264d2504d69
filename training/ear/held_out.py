"""What the ear hears in clips by artists, instruments and speakers that it never trained on."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from jamline.models.ear.following import Evidence, follow, weigh
from jamline.models.hearing import EarMemory, Heard
from jamline.training.ear.examples import Examples, gather
from jamline.training.ear.fitting import fit
from jamline.training.progress import track
from jamline.training.recordings import FOLDS, RatedTrack, rated_tracks

_SAVED = "out-of-fold.json"
_BY_PIECE = TypeAdapter(dict[str, list[Heard]])


def cross_validate(examples: Examples, cache: Path) -> list[Evidence]:
    """Each clip's evidence, from heads that were fitted without its fold."""
    folds = examples.folds()
    found: dict[int, Evidence] = {}
    for fold in track(range(FOLDS), "Fitting each fold"):
        evidence = weigh(fit(examples.only(folds != fold)), examples.only(folds == fold).traits)
        found |= zip(np.flatnonzero(folds == fold).tolist(), evidence, strict=True)
    ordered = [found[row] for row in range(len(folds))]
    by_piece = defaultdict(list)
    for row in np.flatnonzero(examples.within("rated")).tolist():
        by_piece[examples.labels[row].piece].append(follow(ordered[row], EarMemory())[0])
    (cache / _SAVED).write_bytes(_BY_PIECE.dump_json(by_piece))
    return ordered


def in_turn(clips: Sequence[Evidence]) -> list[Heard]:
    """What a jam of these clips hears."""
    memory, heard = EarMemory(), []
    for evidence in clips:
        latest, memory = follow(evidence, memory)
        heard.append(latest)
    return heard


def heard_out_of_fold(data: Path, cache: Path) -> list[tuple[RatedTrack, list[Heard]]]:
    """Each rated track, and its 10 s clips as heard singly by an ear that never met its artist."""
    if not (cache / _SAVED).is_file():
        cross_validate(gather(data, cache), cache)
    heard = _BY_PIECE.validate_json((cache / _SAVED).read_bytes())
    return [(rated, heard.get(rated.path.stem, [])) for rated in rated_tracks(data)]
