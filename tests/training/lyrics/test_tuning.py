import math
import random
from dataclasses import replace

import pytest
import torch

from jamline.models.lyricist.network import Network
from jamline.models.lyricist.sampling import Sampler, Sampling
from jamline.training.lyrics.descent import Schedule, unfinished
from jamline.training.lyrics.packing import Example, pack
from jamline.training.lyrics.tuning import Tuner
from tests.tiny_llama import save_tiny_llama

SAD = ["The rain keeps your chair", "The rain knows", "Cold tea by the door"]
GLAD = ["Sun on the hood", "Jump the fence and run"]
BROKEN = "Sun door the the"
EXAMPLES = [
    *(Example("sad", "\n", text, scores=range(5, 6)) for text in SAD),
    *(Example("very glad song", "\n", text, scores=range(5, 6)) for text in GLAD),
    Example("sad", "\n", BROKEN, imitate=0, scores=range(1)),
]


@pytest.fixture(scope="module")
def sampler(tmp_path_factory):
    folder = save_tiny_llama(tmp_path_factory.mktemp("tiny"))
    with torch.compiler.set_stance("force_eager"):
        tuner = Tuner(folder)
        batches = pack(EXAMPLES * 250, tuner.tokenizer, random.Random(0), 3, 32)
        tuner.fit(batches, Schedule(rate=6e-3), folder / "checkpoint")
    tuner.save(folder / "adapter.safetensors")
    return Sampler(Network(folder, folder / "adapter.safetensors", torch.device("cpu")))


def test_each_prompt_gets_the_lines_that_it_was_taught(sampler):
    sampling = Sampling(temperature=0.5, top_k=5)
    samples = sampler.sample({"sad\n": 40, "very glad song\n": 40}, sampling, seed=1)
    for prompt, taught in enumerate([SAD, GLAD]):
        written = {sample.text for sample in samples if sample.prompt == prompt}
        assert written >= set(taught) and len(written - set(taught)) <= 2


def test_the_judge_learns_grades_and_agrees_with_itself(sampler):
    samples = sampler.sample({"sad\n": 20}, Sampling(top_k=5), seed=1)
    *again, broken = sampler.judge("sad\n", [*(sample.text for sample in samples), BROKEN])
    assert again == pytest.approx([sample.quality for sample in samples], abs=0.02)
    assert broken < 0.2 and max(again) > 0.8


def test_a_poor_line_is_unlearned_but_not_without_end(tmp_path):
    kept, poor = (Example("sad", "\n", text) for text in SAD[:2])
    folder, surprises = save_tiny_llama(tmp_path), []
    with torch.compiler.set_stance("force_eager"):
        tuner = Tuner(folder)
        for examples in ([kept, poor], [kept, replace(poor, imitate=-0.5)]):
            batches = pack(examples * 300, tuner.tokenizer, random.Random(0), 3, 32)
            tuner.fit(batches, Schedule(rate=6e-3), folder / "checkpoint")
            asked = pack([poor], tuner.tokenizer, random.Random(0), 3, 32)
            surprises.append(math.log(tuner.perplexity(asked)))
    assert surprises[0] + 0.5 < surprises[1] < 6


def test_a_packed_line_sees_its_heading_and_no_other_line(tmp_path):
    tokenizer = Tuner(save_tiny_llama(tmp_path)).tokenizer
    seen = [
        tokenizer.decode(batch.tokens[row][batch.visible[row, place]].tolist())
        for batch in pack(EXAMPLES, tokenizer, random.Random(0), 2, 32)
        for row, place in batch.ends.nonzero()
    ]
    assert sorted(seen) == sorted(one.heading + one.hints + one.text for one in EXAMPLES)


def test_training_goes_on_from_the_last_stage_that_was_finished(tmp_path):
    first, second, third = adapters = [tmp_path / name for name in "abc"]
    first.touch()
    left = [(stage, start, own) for stage, _, start, own in unfinished("ABC", adapters)]
    assert left == [("B", first, second), ("C", second, third)]
