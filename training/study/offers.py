"""The line that an engine offers for a clip."""

from collections.abc import Sequence

from jamline.models.ear.spectra import Floats
from jamline.models.hearing import Heard
from jamline.models.lines import LineMemory, Written
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine, Steering
from jamline.models.writing.wishes import meets
from jamline.models.writing.writer import Writer
from jamline.pipeline.tasks import CANDIDATES


def read_engines(names: Sequence[str]) -> tuple[Engine, ...]:
    typed = [part for name in names for part in name.split(",") if part.strip()]
    return tuple(dict.fromkeys(Steering().changed(engine=name).engine for name in typed))


def write(
    shelf: Shelf, engine: Engine, heard: Heard, samples: Floats, memory: LineMemory, seed: int
) -> Written:
    """As a jam would."""
    return shelf.get(Writer).for_clip(
        heard, samples, Steering(engine=engine), memory, show=1, candidates=CANDIDATES, seed=seed
    )


def berts_choice(shelf: Shelf, written: Written, heard: Heard, shown: Sequence[str]) -> str | None:
    """The candidate that the BERT ranker likes best, of those that a jam could show."""
    from jamline.models.lyricjam.bert import trained_ranker
    from jamline.training.lyricjam.journal import mixed_precision

    texts = [line.text for line in written.candidates if line.text not in shown]
    texts = [text for text in texts if meets(text, Steering(), heard.bpm)]
    ranker = shelf.get(trained_ranker)
    with mixed_precision(ranker.model.device):
        qualities = ranker.qualities(texts)
    return max(zip(qualities, texts, strict=True), default=(0, None))[1]
