"""The paper's pipeline as published, in fp32 on the CPU, for `jamline bench` to time."""

import torch

from jamline.models.ear.spectra import Floats
from jamline.models.hub import WEIGHTS, base_model
from jamline.models.lyricjam.bert import BERT_BASE, BertRanker
from jamline.models.lyricjam.networks import Networks
from jamline.models.lyricjam.spectrogram import spectrogram
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine


class Published:
    """Without a trained ranker, stock bert-base does the same work in the same time."""

    def __init__(self, shelf: Shelf) -> None:
        options = shelf.options
        self._networks = Networks.load(options.lyricjam_dir or WEIGHTS)
        folder = options.bert_ranker_dir or base_model(BERT_BASE, options.models_dir)
        self._ranker = BertRanker(folder, torch.device("cpu"))

    def __call__(self, samples: Floats, candidates: int = 100, seed: int = 0) -> list[str]:
        texts = self._networks.write(Engine.GAN_CVAE, spectrogram(samples), candidates, seed)
        ranked = sorted(zip(self._ranker.qualities(texts), texts, strict=True), reverse=True)
        return [text for _, text in ranked]
