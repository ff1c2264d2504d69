import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from jamline.models.ear.encoder import LAYERS, Encoder
from jamline.models.ear.spectra import log_mel
from jamline.models.hub import EAR_BASE, base_model


def test_the_lean_encoder_agrees_with_transformers(shelf):
    folder = base_model(EAR_BASE, shelf.options.models_dir)
    samples = np.random.default_rng(0).normal(0, 0.1, 30 * 16_000).astype(np.float32)
    features = WhisperFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt")
    with torch.inference_mode():
        reference = WhisperModel.from_pretrained(folder).encoder(
            **features, output_hidden_states=True
        )

    states = Encoder(folder).states(log_mel(samples))

    for layer in range(1, min(LAYERS + 1, 4)):  # transformers normalises the fourth
        torch.testing.assert_close(
            states[layer], reference.hidden_states[layer][0], atol=5e-3, rtol=1e-3
        )
