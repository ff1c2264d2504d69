import random
import shutil

import pytest
import torch
from transformers import RobertaConfig, RobertaForMaskedLM

from jamline.models.encoder import Encoder, lay_out, load_tokenizer
from jamline.models.hub import CRITIC_BASE, base_model
from jamline.models.linear import FloatLinear
from jamline.models.lyricist.critic import Critic
from jamline.training.lyrics import descent
from jamline.training.lyrics.critic import STAGES, CriticTuner, lessons_of
from jamline.training.lyrics.descent import Schedule

GOOD = ["The rain keeps your chair", "Cold tea by the door"]
BAD = ["Sun door the the", "Jump of and fence"]
LESSONS = [(text, [1.0] * 5) for text in GOOD] + [(text, [0.0] * 5) for text in BAD]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    config = RobertaConfig(
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=8,
        num_attention_heads=4,
        type_vocab_size=1,
        initializer_range=0.1,
    )
    model = RobertaForMaskedLM(config).eval()
    model.save_pretrained(folder)
    shutil.copy(base_model(CRITIC_BASE) / "tokenizer.json", folder)
    return folder, model.roberta


@torch.inference_mode()
def test_packed_and_centred_lines_read_as_transformers_reads_them_alone(tiny):
    folder, model = tiny
    encoded = [load_tokenizer(folder).encode(text).ids for text in GOOD + BAD]
    encoder = Encoder(
        folder, lambda _, weight: FloatLinear(weight), {"3.up.centre": torch.ones(32)}
    )
    expected = torch.cat([model(torch.tensor([ids])).last_hidden_state.mean(1) for ids in encoded])
    torch.testing.assert_close(encoder(lay_out(encoded, 16)), expected, atol=1e-4, rtol=0)


def test_it_learns_grades_though_its_training_is_cut_off(tiny, tmp_path, monkeypatch):
    folder, checkpoint, adapter = tiny[0], tmp_path / "checkpoint", tmp_path / "critic"
    steps, rows_of = [], Encoder.forward

    def forward(encoder, rows):
        if torch.is_grad_enabled():
            steps.append(rows)
            if len(steps) == 25:
                raise KeyboardInterrupt
        return rows_of(encoder, rows)

    monkeypatch.setattr(descent, "_CHECKPOINT_STEPS", 20)
    monkeypatch.setattr(Encoder, "forward", forward)
    with torch.compiler.set_stance("force_eager"):
        with pytest.raises(KeyboardInterrupt):
            CriticTuner(folder, GOOD + BAD).fit(LESSONS * 700, Schedule(2e-2), checkpoint)
        tuner = CriticTuner(folder, GOOD + BAD)
        tuner.fit(LESSONS * 700, Schedule(2e-2), checkpoint)
    assert torch.equal(steps[25].owners, steps[20].owners)
    tuner.save(adapter)
    qualities = Critic(folder, adapter, torch.device("cpu")).qualities(GOOD + BAD)
    assert min(qualities[:2]) > 0.8 and max(qualities[2:]) < 0.2


def test_a_line_that_was_graded_twice_is_one_lesson_with_both_scores():
    lessons = lessons_of(STAGES[1], random.Random(0))
    assert len({text for text, _ in lessons}) > 0.99 * len(lessons)
    assert any(0.5 in chances for _, chances in lessons)
