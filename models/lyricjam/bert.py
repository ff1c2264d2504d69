"""The paper's ranker: BERT, fine-tuned to tell good lines from bad."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoTokenizer, BertForSequenceClassification
from transformers.utils.logging import disable_progress_bar

from jamline.models.device import choose_device
from jamline.models.errors import UserError
from jamline.models.shelf import Shelf

BERT_BASE = "google-bert/bert-base-uncased"
_BATCH = 64


class BertRanker:
    def __init__(self, folder: Path, device: torch.device) -> None:
        disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = BertForSequenceClassification.from_pretrained(folder, num_labels=1)
        torch.nn.Module.to(self.model, device)

    def logits(self, texts: Sequence[str]) -> Tensor:
        batch = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=64, return_tensors="pt"
        )
        logits: Tensor = self.model(**batch.to(self.model.device)).logits[:, 0]
        return logits.float()

    @torch.inference_mode()
    def qualities(self, texts: Sequence[str]) -> list[float]:
        """The probability that each line is good."""
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return [quality for batch in batches for quality in self.logits(batch).sigmoid().tolist()]


def trained_ranker(shelf: Shelf) -> BertRanker:
    folder = shelf.options.bert_ranker_dir
    if folder is None or not (folder / "model.safetensors").is_file():
        raise UserError(
            "Set JAMLINE_BERT_RANKER_DIR to the folder that `jamline train bert` wrote."
        )
    return BertRanker(folder, choose_device(shelf.options))
