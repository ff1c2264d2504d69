import random

import torch
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

from jamline.models.lyricjam.bert import BertRanker, trained_ranker
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.training.corpus import GradedLine
from jamline.training.lyricjam.ranker import RankerRecipe, train_ranker


def test_a_tiny_bert_learns_the_grades_and_loads_by_its_setting(tmp_path, monkeypatch):
    monkeypatch.setattr("jamline.training.lyricjam.ranker._RATE", 1e-2)
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "gold", "tin", *"abcdef"]
    BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(tmp_path / "base")
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        num_labels=1,
    )
    BertForSequenceClassification(config).save_pretrained(tmp_path / "base")
    rng = random.Random(0)
    graded = [
        GradedLine(
            genre="rock",
            mood="tender",
            text=" ".join([word, *rng.choices("abcdef", k=3)]),
            writer="toy",
            grade=grade,
        )
        for word, grade in [("gold", 2), ("tin", 1)] * 80
    ]

    ranker = BertRanker(tmp_path / "base", torch.device("cpu"))
    auc = train_ranker(ranker, graded, RankerRecipe(epochs=6), tmp_path / "ranker", print)

    loaded = Shelf(ModelOptions(bert_ranker_dir=tmp_path / "ranker")).get(trained_ranker)
    good, bad = loaded.qualities(["gold a b", "tin a b"])
    assert auc > 0.95
    assert 1 > good > 0.5 > bad > 0
