import random
import re

import pytest
import torch
from tokenizers import Tokenizer

from jamline.models.lyricist.judge import mean_score
from jamline.models.lyricist.network import Network
from jamline.models.moods import Mood
from jamline.models.songs.page import Page
from jamline.models.songs.rhymes import Rhymebook
from jamline.models.songs.song import SongLine
from jamline.models.writing.lexicon import Lexicon
from jamline.training.lyrics.packing import pack_passages
from jamline.training.lyrics.tuning import Tuner
from jamline.training.songs import passages
from jamline.training.songs.adapter import train_adapter
from jamline.training.songs.collection import GradedSong, graded_songs
from tests.pipeline.studio.fakes import ferry_song
from tests.tiny_llama import save_tiny_llama

FIRST, SECOND = "I waited on the harbour wall", "And never heard you call"
HEAD = "lonely folk song: Ferry\nfolk chorus pair\n eight\n"


def graded(*scores):
    sections = [{"kind": "chorus", "lines": [FIRST, SECOND]}]
    return GradedSong(genre="folk", mood="lonely", title="Ferry", sections=sections, scores=scores)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_tiny_llama(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def tokenizer(base):
    return Tokenizer.from_file(str(base / "tokenizer.json"))


@pytest.fixture
def book(shelf):
    return Rhymebook(shelf.get(Lexicon), Mood.LONELY)


def test_a_song_is_imitated_with_its_hints(tokenizer, book):
    song, rng = ferry_song().with_line(3, SongLine(text="I knew, I knew")), random.Random(0)
    [batch] = pack_passages([*passages.imitated(song, book, rng)], tokenizer, rng, 1, 384)
    imitated = tokenizer.decode(batch.targets[batch.weights != 0].tolist())
    assert "folk verse plain\n eight\nI waited on the harbour wall\n six\n" in imitated
    assert re.search(r" four\n twice\nI knew, I knew\n six rhyme( \w+){4}\nAnd whistled", imitated)
    assert "folk song" not in imitated and batch.reached.isnan().all()


def test_an_offer_sees_its_song_so_far_and_nothing_else_in_the_row(tokenizer, book):
    songs = graded({SECOND: 0}, {"The gulls are tall": 1, SECOND: 4}), graded({"Go, go": 3}, {})
    judged = [passage for song in songs for passage in passages.judged(song, book)]
    [batch] = pack_passages(judged, tokenizer, random.Random(0), 1, 384)
    seen = {}
    for [place] in batch.ends[0].nonzero():
        visible = batch.visible[0, place]
        assert batch.positions[0, visible].tolist() == [*range(visible.sum())]
        text = re.sub(" rhyme.*", "", tokenizer.decode(batch.tokens[0, visible].tolist()))
        seen[text] = batch.reached[0, place].nansum(), batch.weights[0, place].sign()
    assert seen == {
        f"{HEAD}{SECOND}": (0, -1),
        f"{HEAD}{FIRST}\n six\nThe gulls are tall": (1, -1),
        f"{HEAD}{FIRST}\n six\n{SECOND}": (4, 1),
        f"{HEAD} twice\nGo, go": (3, 1),
    }


def test_the_judge_learns_a_lines_worth_in_its_place(shelf, base, book, tmp_path):
    song = graded({FIRST: 5, SECOND: 0}, {FIRST: 0, SECOND: 5})
    start, result = tmp_path / "start", tmp_path / "result"
    with torch.compiler.set_stance("force_eager"):
        Tuner(base).save(start)
        train_adapter([], [song] * 600, shelf.get(Lexicon), base, start, result, rate=6e-3)
    network = Network(base, result, torch.device("cpu"))
    [passage], page = passages.judged(song, book), Page(network, [])
    verdicts = []
    for piece in passage:
        for offer in piece.offers:
            end, tokens = page.end(), network.encode(offer.text)
            trials = page.extend([(end, tokens[:length]) for length in range(1, len(tokens) + 1)])
            states = torch.stack([trial.state for trial in trials])
            verdicts.append(mean_score(network.judge(states[-1], states.mean(0))[0]) > 0.5)
        page.write(piece.text)
    assert verdicts == [True, False, False, True]


def test_the_corpus_has_scores_for_each_line_of_its_graded_songs():
    songs = graded_songs()
    assert songs and all(
        len(each.scores) == sum(len(section.lines) for section in each.sections) for each in songs
    )
