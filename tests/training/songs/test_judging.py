import shutil

import pytest
import torch
from safetensors.torch import load_file

from jamline.models.lyricist.judge import mean_score
from jamline.models.lyricist.network import Network
from jamline.models.writing.lexicon import Lexicon
from jamline.training.lyrics.tuning import Tuner
from jamline.training.songs import judging
from jamline.training.songs.collection import GradedSong, graded_songs
from tests.tiny_llama import save_tiny_llama

CPU = torch.device("cpu")
FIRST, SECOND = "I waited on the harbour wall", "And never heard you call"


def song(*scores):
    sections = [{"kind": "chorus", "lines": [FIRST, SECOND]}]
    return GradedSong(genre="folk", mood="lonely", title="Ferry", sections=sections, scores=scores)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = save_tiny_llama(tmp_path_factory.mktemp("tiny"))
    tuner = Tuner(folder)
    tuner._vocabulary = torch.arange(8)
    tuner.save(folder / "adapter")
    return folder


def test_an_offer_sees_the_song_so_far_and_no_other_offer(shelf, base):
    network, lexicon = Network(base, base / "adapter", CPU), shelf.get(Lexicon)
    [alone] = judging.read_offers(network, lexicon, song({}, {SECOND: 3}))
    early, _, late = judging.read_offers(
        network, lexicon, song({SECOND: 0}, {"The gulls are tall": 1, SECOND: 3})
    )
    assert (late.states - alone.states).abs().mean() < 0.02
    assert (early.states - alone.states).abs().mean() > 0.1


def test_the_judge_learns_a_lines_worth_in_its_place_and_nothing_else_changes(
    shelf, base, monkeypatch
):
    monkeypatch.setattr(judging, "_EPOCHS", 300)
    adapter, lexicon = shutil.copy(base / "adapter", base / "judged"), shelf.get(Lexicon)
    graded = song({FIRST: 5, SECOND: 0}, {FIRST: 0, SECOND: 5})
    judging.train_judge(Network(base, adapter, CPU), lexicon, [graded], adapter)
    network = Network(base, adapter, CPU)
    for states, score in judging.read_offers(network, lexicon, graded):
        finished, _ = network.judge(states[-1].float(), states.float().mean(0))
        assert (mean_score(finished) > 0.5) == (score == 5)
    before, after = load_file(base / "adapter"), load_file(adapter)
    assert all(before[name].equal(after[name]) != name.startswith("judge.") for name in before)


def test_the_corpus_has_scores_for_each_line_of_its_graded_songs():
    songs = graded_songs()
    assert songs and all(
        len(each.scores) == sum(len(section.lines) for section in each.sections) for each in songs
    )
