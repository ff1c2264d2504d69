import json

import numpy as np
import pytest
import torch

from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.songs.song import SongOrder
from jamline.models.songs.writer import SongWriter
from jamline.training.songs import evaluation, measures
from jamline.training.songs.collection import corpus_songs, folder_songs
from jamline.training.songs.gpt2 import train_gpt2
from tests.pipeline.studio.fakes import LYRICS, ferry_song


def test_the_reports_measures():
    assert measures.word_repetition(["Oh I oh I oh I oh I"]) == 3 / 8
    lines = ["I'm here, here", "You go", "I go on", "It is"]
    assert measures.line_length(lines) == 2.5
    assert measures.word_variation(lines) == 0.8
    assert measures.point_of_view(lines) == 0.25


def test_agreement_is_pearsons_r_of_the_genres_means():
    rng = np.random.default_rng(0)
    corpus, written = ({g: rng.normal(n, 2, 30) for n, g in enumerate(Genre)} for _ in range(2))
    found = measures.agreement(written, corpus, list(Genre))
    means = [[values[genre].mean() for genre in Genre] for values in (written, corpus)]
    assert found.r == pytest.approx(np.corrcoef(means)[0, 1])
    assert found.interval[0] < found.r and 0.9 < found.ceiling[0] < found.ceiling[1] <= 1


def test_the_corpus_agrees_with_itself(monkeypatch):
    songs = corpus_songs()[::10]
    monkeypatch.setattr(evaluation, "corpus_songs", lambda: songs)
    rows = [*evaluation.report([evaluation.Trial(song=one, seconds=1) for one in songs])]
    assert rows[0].startswith(f"{len(songs) // len(Genre)} songs a genre")
    assert sum("r 1.00" in row for row in rows) == 8


def test_a_folder_of_lyrics(shelf, tmp_path):
    (tmp_path / "Hip-Hop").mkdir()
    (tmp_path / "Hip-Hop" / "last_ferry.TXT").write_text(LYRICS, "utf-8-sig", newline="\r\n")
    (tmp_path / "Hip-Hop" / "empty.txt").write_text("\n")
    [song] = folder_songs(shelf, tmp_path)
    assert (song.title, song.genres) == ("last ferry", (Genre.RAP,))
    assert song.sections == ferry_song().sections
    (tmp_path / "loose.txt").write_text(LYRICS, "utf-16")
    with pytest.raises(UserError, match="give --genre"):
        folder_songs(shelf, tmp_path)
    with pytest.raises(UserError, match="not UTF-8"):
        folder_songs(shelf, tmp_path, "folk")


@pytest.fixture
def tiny_gpt2(tmp_path):
    """GPT-2's design with a vocabulary of bytes, trained the report's way."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path / "base")
    config = GPT2Config(
        vocab_size=256, n_embd=16, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
    torch.manual_seed(1)
    GPT2LMHeadModel(config).save_pretrained(tmp_path / "base")
    train_gpt2([ferry_song()], tmp_path / "base", tmp_path / "gpt2", torch.device("cpu"), 12, 0.1)
    return tmp_path / "gpt2"


def test_gpt2_can_be_trained_chosen_and_compared_blind(shelf, tiny_gpt2, tmp_path):
    own = Shelf(ModelOptions(songs_adapter=tiny_gpt2))
    song = SongWriter(own, 0).write(SongOrder(genres=["folk"], start="I waited"))
    assert song.lines[0].text.startswith("I waited") and len(song.lines) > 1

    trials = [evaluation.Trial(song=ferry_song(), seconds=1)] * 4
    sheet = evaluation.write_preference(shelf, trials, tiny_gpt2, tmp_path, 4)
    rows = sheet.read_text("utf-8-sig").splitlines()[1:]
    assert "Chorus" not in "".join(rows) and "ours" not in json.dumps(rows)
    sheet.write_text(
        "\n".join(row + "BA"["A: I waited on the harbour" in row] for row in rows), "utf-8"
    )
    assert evaluation.read_preference(tmp_path).startswith("100.0%")
