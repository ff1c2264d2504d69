"""A base model small enough to train in a test, with the real tokenizer."""

import json
import shutil

import torch
from transformers import LlamaConfig, LlamaForCausalLM

from jamline.models.hub import LYRICIST_BASE, base_model


def save_tiny_llama(folder):
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=49152,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=3,
        num_attention_heads=4,
        num_key_value_heads=2,
        tie_word_embeddings=True,
        initializer_range=0.15,
    )
    model = LlamaForCausalLM(config).bfloat16().eval()
    model.save_pretrained(folder)
    saved = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(saved | {"rope_theta": 10_000.0}))
    shutil.copy(base_model(LYRICIST_BASE) / "tokenizer.json", folder)
    return folder
