import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from jamline.models.hub import EMBEDDER_BASE, base_model
from jamline.models.writing.embedder import Embedder


@torch.inference_mode()
def test_matches_transformers_whatever_lies_beside_a_text(shelf):
    texts = ["Rain", "The last thing I said was shut the gate", "Rain"]
    folder = base_model(EMBEDDER_BASE, shelf.options.models_dir)
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    states = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state for text in texts]
    expected = torch.nn.functional.normalize(torch.cat([state.mean(1) for state in states]))
    np.testing.assert_allclose(Embedder(shelf)(texts), expected, atol=1e-5)
