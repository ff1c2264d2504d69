"""What the benchmarks listen to."""

from itertools import islice
from pathlib import Path

from jamline.models.errors import UserError
from jamline.pipeline import demo
from jamline.pipeline.clips import Clip, Slicer
from jamline.pipeline.decoding import decode

_MOST_CLIPS = 60


def whole_clips(audio: Path | None) -> list[Clip]:
    """Of a recording, or else of the demo piece."""
    slicer = Slicer()
    blocks = decode(audio) if audio else [demo.render()]
    if clips := list(islice((clip for each in blocks for clip in slicer.push(each)), _MOST_CLIPS)):
        return clips
    raise UserError(f"{audio} is too short: the benchmarks need ten seconds of music.")
