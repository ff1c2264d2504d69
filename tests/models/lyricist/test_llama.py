import torch
from transformers import LlamaForCausalLM

from jamline.models.linear import FloatLinear, fastest_linear
from jamline.models.lyricist.llama import Llama
from tests.tiny_llama import save_tiny_llama


@torch.inference_mode()
def test_matches_transformers_with_and_without_a_cache(tmp_path):
    folder = save_tiny_llama(tmp_path)
    tokens = torch.randint(1000, (3, 7))
    expected = LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)(tokens).logits
    llama = Llama(folder, lambda name, weight: FloatLinear(weight))
    head = llama.embeddings.float().T
    places = torch.arange(7)
    causal = (places <= places[:, None])[None]

    last, _ = llama(tokens, places[None], causal)
    torch.testing.assert_close(last @ head, expected, atol=1e-3, rtol=0)

    cache = torch.zeros(3, 2, 3, 2, 7, 16)
    llama(tokens[:, :6], places[None, :6], causal[:, :6, :6], cache[..., :6, :])
    last, _ = llama(tokens[:, 6:], places[None, 6:], causal[:, 6:], cache)
    torch.testing.assert_close(last @ head, expected[:, 6:], atol=1e-3, rtol=0)


def test_the_fast_product_is_close_to_the_exact_one():
    torch.manual_seed(0)
    weight, x = torch.randn(96, 960), torch.randn(2, 5, 960) * torch.logspace(-2, 2, 5)[:, None]
    exact = x @ weight.T
    fast = fastest_linear(weight.clone(), torch.device("cpu"))(x)
    assert ((fast - exact).norm(dim=-1) / exact.norm(dim=-1)).max() < 0.03
