"""The three engines of LyricJam (Vechtomova, Sahu and Kumar, 2021)."""

from jamline.models.device import choose_device
from jamline.models.engines import Brief, Draft
from jamline.models.hub import WEIGHTS
from jamline.models.lyricjam.networks import Networks
from jamline.models.lyricjam.spectrogram import spectrogram
from jamline.models.shelf import Shelf


class LyricJam:
    """Writes from the clip's own spectrogram; the ear's mood plays no part."""

    def __init__(self, shelf: Shelf) -> None:
        networks = Networks.load(shelf.options.lyricjam_dir or WEIGHTS)
        self._networks = networks.to(choose_device(shelf.options))
        self._ranker = None
        if shelf.options.bert_ranker_dir is not None:
            from jamline.models.lyricjam.bert import trained_ranker  # imports transformers

            self._ranker = shelf.get(trained_ranker)

    def write(self, brief: Brief) -> list[Draft]:
        assert brief.samples is not None  # without a clip, the writer uses the default engine
        picture = spectrogram(brief.samples)
        texts = self._networks.write(brief.steering.engine, picture, brief.count, brief.seed)
        if self._ranker is None:
            return [Draft(text) for text in texts]
        return list(map(Draft, texts, self._ranker.qualities(texts)))
